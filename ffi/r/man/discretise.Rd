\name{discretise}
\alias{discretise}
\title{Turn Expression into Effects}
\description{
  With two controls named, an effect is a value that falls back towards the negative control, and the controls give
  the error rates. With neither, values are log ratios against one control, and an effect is an outlier in its column.
}
\usage{discretise(expression, ...)}
\arguments{
  \item{expression}{A matrix or data frame of log expression, with columns named as for \code{\link{nem}}.}
  \item{...}{Options, by name: those of \link{perturbine-tables}, and
    \describe{
      \item{\code{positive_control}}{The name of the columns that were stimulated but not perturbed.}
      \item{\code{negative_control}}{The name of the columns that were neither.}
      \item{\code{log_base}}{The base of the data's logarithms, which two controls need.}
      \item{\code{fold}}{Keep only rows induced more than this many times: 2.}
      \item{\code{cutoff}}{A value at or below cutoff * positive + (1 - cutoff) * negative is an effect: 0.7.}
      \item{\code{deviations}}{With one control, the standard deviations that make an outlier: 3.}
      \item{\code{min_experiments}}{Leave out effects seen in fewer experiments.}
    }}
}
\value{
  A list that \code{\link{nem}} takes, with the data frame \code{effects}, and \code{summary}, which has \code{alpha},
  \code{beta} and the counts of rows left out.
}
\examples{
expression <- rbind(AttA = c(1, 5, 1.2, 4.9), Dpt = c(2, 6, 2.1, 2.4))
colnames(expression) <- c("control", "LPS", "tak", "rel")
discretise(expression, positive_control = "LPS", negative_control = "control", log_base = 2)
}
