\name{correlate}
\alias{correlate}
\alias{thin}
\title{Build and Thin Networks}
\description{
  \code{correlate} links genes whose expression profiles correlate, without ever holding a matrix of all pairs.
  \code{thin} keeps the edges that are among the strongest of either of their genes.
}
\usage{
correlate(profiles, ..., threads = NULL)
thin(network, neighbours, ...)
}
\arguments{
  \item{profiles}{A matrix with a named row for each gene, or a data frame with a column \code{gene}.}
  \item{...}{Options, by name: \code{min_correlation} (0.7), \code{absolute} and \code{neighbours}; and
    those of \link{perturbine-tables}, which \code{thin} takes too.}
  \item{threads}{How many threads to use; by default, one for each core.}
  \item{network}{A network in any form that \code{\link{prioritise}} takes.}
  \item{neighbours}{How many edges each gene keeps.}
}
\value{A data frame with the columns \code{gene_a}, \code{gene_b} and \code{weight}.}
\examples{
set.seed(1)
profiles <- matrix(rnorm(200), 40, dimnames = list(paste0("g", 1:40), NULL))
network <- correlate(profiles, min_correlation = 0.8, threads = 2)
head(thin(network, neighbours = 1))
}
