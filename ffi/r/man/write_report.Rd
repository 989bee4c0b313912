\name{write_report}
\alias{write_report}
\alias{figure}
\title{Write a Report, or Figures for a Paper}
\description{
  \code{write_report} saves a result as one page that opens with no network. \code{figure} draws the hierarchy and the
  heat map of any part of a fit as SVG, each with its legend.
}
\usage{
write_report(x, path = "report.html")
figure(x, folder = NULL, genes = NULL, module = NULL, min_confidence = NULL,
       gene_sets = NULL, ...)
}
\arguments{
  \item{x}{A result of \code{\link{nem}} or, for a report, of \code{\link{prioritise}} or \code{\link{evaluate}}.}
  \item{path}{The file to write.}
  \item{folder}{If given, \file{hierarchy.svg} and \file{heatmap.svg} are written there.}
  \item{genes, module}{The genes to draw, or the number of their module. By default all are drawn.}
  \item{min_confidence}{Leave out arrows with less support or probability.}
  \item{gene_sets}{A named list of gene vectors, a data frame or a GMT file, to colour the genes by.}
  \item{...}{How \code{gene_sets} is read: see \link{perturbine-tables}.}
}
\value{\code{write_report} returns its path invisibly, and \code{figure} a list of the two SVG texts.}
\examples{
fit <- nem(simulate_hierarchy(effects = 150, seed = 1)$effects, threads = 2)
write_report(fit, tempfile(fileext = ".html"))
figure(fit, tempfile(), genes = c("S1", "S2", "S3"), gene_sets = list(kinases = c("S1", "S2")))
}
