\name{perturbine-results}
\alias{perturbine-results}
\alias{print.perturbine}
\alias{summary.perturbine}
\alias{print.perturbine_summary}
\alias{plot.perturbine_ranking}
\alias{plot.perturbine_evaluation}
\alias{plot.perturbine_hierarchy}
\alias{as.matrix.perturbine_hierarchy}
\title{Print, Plot and Convert Results}
\description{
  Results are plain lists, so they survive \code{\link{saveRDS}}. A ranking plots its top genes, and an
  evaluation its cross-validated curves. A hierarchy plots its graph, or a heat map that shows the nesting.

  \code{as.matrix} gives a hierarchy's adjacency matrix, with rows upstream of columns and an empty diagonal.
  \code{igraph::as.igraph} gives its graph, and takes \code{merged} too.
}
\usage{
\method{print}{perturbine}(x, n = 10, ...)
\method{summary}{perturbine}(object, ...)
\method{print}{perturbine_summary}(x, n = 10, digits = 3, ...)
\method{plot}{perturbine_ranking}(x, main = NULL, ..., type = c("genes", "hits", "weights"), n = 25)
\method{plot}{perturbine_evaluation}(x, main = "Cross-validated recovery of known hits", ...)
\method{plot}{perturbine_hierarchy}(x, type = c("hierarchy", "effects"), main = NULL, ...)
\method{as.matrix}{perturbine_hierarchy}(x, merged = FALSE, ...)
}
\arguments{
  \item{x, object}{A result.}
  \item{n, digits}{The rows of each table, and the digits, to show.}
  \item{main}{The plot's title.}
  \item{type}{Which picture to draw.}
  \item{merged}{\code{FALSE} for every relation between genes, or \code{TRUE} for the groups and the edges between them.}
  \item{...}{Passed on to the function that prints or draws.}
}
\value{\code{print} and \code{plot} return \code{x} invisibly. \code{summary} returns a headline, the main tables and the notes.}
\examples{
fit <- nem(simulate_hierarchy(genes = 5, effects = 100, seed = 2)$effects, threads = 2)
summary(fit)
as.matrix(fit)
if (requireNamespace("igraph", quietly = TRUE)) igraph::as.igraph(fit, merged = TRUE)
}
