\name{solve_laplacian}
\alias{solve_laplacian}
\title{Solve a System with a Network's Laplacian}
\description{
  Solves \eqn{(L + sI)x = b} by preconditioned conjugate gradients, where \eqn{L} is the network's weighted Laplacian
  and \eqn{s} the shift. It is an error if the solver does not converge.
}
\usage{solve_laplacian(network, b, shift = 0, ..., threads = NULL)}
\arguments{
  \item{network}{A network in any form that \code{\link{prioritise}} takes.}
  \item{b}{A vector named by gene, or a matrix with row names and a column for each system.}
  \item{shift}{Not negative. With 0, \code{b} must sum to zero on each component of the network.}
  \item{...}{Options, by name: \code{tolerance} (1e-8) and \code{max_iterations} (10000).}
  \item{threads}{How many threads to use; by default, one for each core.}
}
\value{The solution, in the shape of \code{b}.}
\examples{
solve_laplacian(data.frame(from = "a", to = "b"), c(a = 3, b = 0), shift = 1, threads = 1)
}
