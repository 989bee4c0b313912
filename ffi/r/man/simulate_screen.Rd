\name{simulate_screen}
\alias{simulate_screen}
\alias{simulate_hierarchy}
\title{Simulate Data with a Known Truth}
\description{The simulators of the netprioR paper and of the nested effects paper.}
\usage{
simulate_screen(..., seed = NULL)
simulate_hierarchy(..., seed = NULL)
}
\arguments{
  \item{...}{Options, by name. For a screen: \code{genes} (1000), \code{informative} (2) and \code{noisy} (1) networks,
    \code{links} for each gene (1), the phenotype's \code{effect_size} (1) and the share \code{labelled} (0.1). For a
    hierarchy: \code{data} (\code{"binary"}, \code{"z-scores"} or \code{"log-fold-changes"}), \code{genes} (8),
    \code{effects} (2 for each gene, or 200 if signed), \code{replicates} (3), \code{alpha} (0.05),
    \code{beta} (0.1), the graph's \code{density} (0.5) and \code{acyclic}.}
  \item{seed}{The seed. By default it is drawn from R's generator.}
}
\value{
  A list: \code{networks}, \code{labels} and \code{phenotypes} for \code{\link{prioritise}}, or the matrix
  \code{effects} for \code{\link{nem}}; then the \code{truth}, and a \code{summary} of the options used.
}
\examples{
str(simulate_screen(genes = 100, seed = 1)$networks)
simulate_hierarchy(genes = 4, seed = 1)$truth
}
