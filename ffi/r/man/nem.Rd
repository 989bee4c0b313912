\name{nem}
\alias{nem}
\alias{score}
\title{Order Perturbed Genes by Their Nested Effects}
\description{
  A gene is upstream of another when perturbing it causes all of the other's effects. \code{nem} finds that order,
  and \code{score} gives the marginal likelihood of orders of your own.
}
\usage{
nem(effects, ..., data = NULL, max_p_value = NULL, min_log_fold_change = NULL,
    significant_only = NULL, counts = NULL, samples = NULL, prior = NULL,
    seed = NULL, threads = NULL)
score(effects, graphs, ..., data = NULL, max_p_value = NULL,
      min_log_fold_change = NULL, significant_only = NULL)
}
\arguments{
  \item{effects}{A matrix or data frame with a row for each effect, whose columns are named by their perturbed genes;
    replicates repeat a name. Or a long data frame with the columns \code{perturbation} and \code{gene} beside the log
    fold change and p-value of DESeq2, edgeR or limma. Or the path of a file with either, or the paths of one file for each
    perturbation, or a result of
    \code{\link{contrast}}, \code{\link{discretise}} or \code{limma::decideTests}. A \code{SummarizedExperiment} or
    \code{Seurat} object is taken for \code{counts}, unless \code{data} says what its first assay holds. \code{NA} is missing.}
  \item{...}{Options, by name. See below, and \link{perturbine-tables}.}
  \item{data}{What a matrix holds, or what a long table is turned into: \code{"z-scores"}, \code{"log-fold-changes"},
    \code{"binary"}, \code{"log-odds"} or \code{"p-values"}. By default a matrix is binary, and a long table signed.}
  \item{max_p_value, min_log_fold_change}{With \code{data = "binary"}, what makes a row an effect: 0.05 and 0.5 by default. An
    adjusted p-value is used if there is one.}
  \item{significant_only}{Whether a long table lists only its significant rows. By default its values tell.}
  \item{counts, samples}{In place of \code{effects}, raw counts and their labels, with the options of
    \code{\link{contrast}}. A bootstrap then draws cells.}
  \item{prior}{A data frame or a file with the columns \code{upstream}, \code{downstream} and \code{prior}, which holds log odds,
    \code{"required"} or \code{"forbidden"}.}
  \item{seed}{The seed of every random choice. By default it is drawn from R's generator, so \code{\link{set.seed}}
    makes results repeat. The command line's default is 1.}
  \item{threads}{How many threads to use; by default, one for each core. Results do not depend on it.}
  \item{graphs}{A named list of graphs in any form that \code{\link{hierarchy}} takes, or one.}
}
\section{Options}{
  \describe{
    \item{\code{method}}{\code{"search"}, the default, \code{"exhaustive"} (up to 7 genes), \code{"pairwise"} or \code{"triples"}.}
    \item{\code{alpha}, \code{beta}}{The false-positive and false-negative rates of binary data. By default they are estimated.}
    \item{\code{prior_alpha}, \code{prior_beta}}{What controls say of those rates, as a prior. A result of
      \code{\link{discretise}} brings its own.}
    \item{\code{plain}}{Take log odds and p-values as they are, in the paper's score.}
    \item{\code{null}}{Whether an effect may belong to no gene: \code{TRUE}.}
    \item{\code{bootstrap}}{Resamples of the effects, which give each pair's support: 0.}
    \item{\code{sensitivity}}{Fit again over a grid of both rates.}
    \item{\code{effort}}{How long \code{"search"} tries, as a multiple of its default.}
    \item{\code{threshold}}{\code{"triples"} keeps an edge that more than this share of its triples choose: 0.5.}
    \item{\code{no_pictures}}{Leave out the layout and the pictures.}
    \item{\code{min_experiments}}{Leave out effects seen in fewer experiments.}
  }
}
\value{
  \code{nem} returns a list of data frames, named like the command line's files:
  \item{relations}{Every related pair, with its count of shared effects and any \code{support}. For signed data, also
    its \code{sign}, its \code{probability} and the share of each response that is in common.}
  \item{groups}{Each gene's group, \code{module}, level and count of effects, and whether it could be \code{placed}.}
  \item{modules}{The sets of genes whose responses are alike, with their leading effects.}
  \item{pairs}{For signed data, each pair's \code{verdict}: group, upstream, downstream, module, unrelated or too-weak.}
  \item{hierarchy}{The edges between groups, without shortcuts.}
  \item{attachments}{Each effect's group, or \code{NA} for none, and its probability.}
  \item{summary}{A list with \code{log_likelihood}, \code{alpha}, \code{beta}, the options used and any \code{notes}.}
  \item{hierarchy.svg, hierarchy.dot}{The picture as text, for \code{\link{writeLines}}.}
  \code{score} returns a data frame with each graph's \code{log_likelihood}, its \code{log_posterior}, and
  the latter's \code{lead} over the first graph's.
}
\seealso{\code{\link{write_report}}, \link{perturbine-results}}
\examples{
set.seed(1)
experiments <- simulate_hierarchy(genes = 8, effects = 150, density = 0.25)
fit <- nem(experiments$effects, bootstrap = 20, threads = 2)
fit
plot(fit)
plot(fit, "effects")

score(experiments$effects, list(found = fit, reversed = fit$relations[2:1]))
}
