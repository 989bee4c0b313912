\name{prioritise}
\alias{prioritise}
\alias{evaluate}
\title{Rank Hit Genes, and Cross-Validate the Ranking}
\description{
  \code{prioritise} ranks the genes of a screen by whether their own phenotypes are real, and by how much they
  resemble any known hits.
  \code{evaluate} cross-validates that ranking beside the phenotypes alone and degree alone, which shows whether the
  networks helped. All inputs are matched by gene name, and each may be the path of a file.
}
\usage{
prioritise(networks, labels = NULL, phenotypes = NULL, ..., positive = NULL,
           columns = NULL, exclude = NULL, controls = NULL, gene_sets = NULL,
           seed = NULL, threads = NULL)
evaluate(networks, labels, phenotypes = NULL, ..., positive = NULL,
         columns = NULL, exclude = NULL, seed = NULL, threads = NULL)
}
\arguments{
  \item{networks}{A named list of networks, or one. Each is a data frame with two columns of genes and an optional
    \code{weight}; a base or \pkg{Matrix} matrix with row and column names; or an \pkg{igraph} graph with vertex names.}
  \item{labels}{A vector of known hits; a logical, 0/1 or factor vector named by gene; or a data frame with the
    columns \code{gene} and \code{label}. \code{NA} is unlabelled.}
  \item{phenotypes}{A named vector, a matrix with row names, or a data frame with a column \code{gene}. \code{NA} is
    missing, and keeps its gene.}
  \item{...}{Options, by name. See below, and \link{perturbine-tables}.}
  \item{positive}{The level of \code{labels} that marks the hits, where that is none of the usual words.}
  \item{columns}{The phenotypes to take. By default the effect sizes of a table of tests, or else all measurements.}
  \item{exclude}{Genes to leave out of every input, such as control guides.}
  \item{controls}{At least 20 genes whose phenotypes are noise alone, such as non-targeting guides.}
  \item{gene_sets}{A named list of gene vectors, or a data frame with the columns \code{set} and \code{gene}. The genes
    are ranked for each set in turn.}
  \item{seed}{The seed of every random choice. By default it is drawn from R's generator, so \code{\link{set.seed}}
    makes results repeat. The command line's default is 1.}
  \item{threads}{How many threads to use; by default, one for each core. Results do not depend on it.}
}
\section{Options}{
  \describe{
    \item{\code{method}}{\code{"crossfit"}, the default, or \code{"em"}, the published algorithm, which needs both classes.}
    \item{\code{direction}}{The tail in which hits lie: \code{"low"}, \code{"high"} or \code{"both"}. By default the known
      hits choose, and with none both count.}
    \item{\code{absolute}}{Take the phenotypes' absolute values, for screens where both directions are hits.}
    \item{\code{ignore_case}}{Match names regardless of case.}
    \item{\code{min_match}}{The smallest share of the labels, and of the phenotypes, that must match the other inputs: 0.5.}
    \item{\code{folds}, \code{depth}, \code{subsamples}}{For \code{evaluate}: the folds (5), the last rank of the
      running overlap (500), and the fits whose agreement is the stability (5).}
    \item{\code{sigma}, \code{tau}, \code{shape}, \code{rate}, \code{epsilon}}{The hyperparameters of \code{"em"}, by
      default the paper's.}
    \item{\code{restarts}, \code{tolerance}, \code{max_iterations}}{How \code{"em"} starts and stops.}
    \item{\code{imputations}, \code{imputation_cutoff}}{Fits of \code{"em"} to average, each with the missing
      phenotypes drawn between 0 and the cutoff.}
  }
}
\value{
  A list of data frames, named like the command line's files, and \code{summary}, which has the options used and what
  became of every gene and edge. From \code{prioritise}:
  \item{ranking}{Every unlabelled gene with its \code{score}, the part of it due to each source, and its strongest
    known \code{neighbours}. With both classes, also a \code{probability}.}
  \item{hits}{Every gene that has a phenotype, by its \code{hit_probability}, with the \code{false_discovery_rate} and
    the \code{expected_hits} down the list. Without labels, \code{ranking} has the same order.}
  \item{sets, set_rankings, set_scores}{With \code{gene_sets}: whether each set was learnt, its top 100 genes, and all scores.}
  \item{known}{The labelled genes with their held-out scores, so that doubtful labels stand out.}
  \item{weights, fixed_effects}{How much each network and each phenotype counts.}
  \item{trace}{The rounds of the fit.}
  From \code{evaluate}:
  \item{performance}{Each method's \code{auroc} and \code{average_precision}.}
  \item{overlap}{The held-out hits among the top genes, with q-values.}
  \item{stability}{The agreement between rankings from subsamples of the phenotypes.}
}
\seealso{\code{\link{read_networks}}, \link{perturbine-results}}
\examples{
set.seed(1)
screen <- simulate_screen(genes = 400)
fit <- prioritise(screen$networks, screen$labels, screen$phenotypes, threads = 2)
fit
plot(fit)

check <- evaluate(screen$networks, screen$labels, screen$phenotypes, depth = 100, threads = 2)
check$performance
plot(check)
}
