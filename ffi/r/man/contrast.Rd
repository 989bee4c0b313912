\name{contrast}
\alias{contrast}
\title{Test Perturbed Cells Against Their Controls}
\description{
  Turns the raw counts of cells, or of bulk samples, into signed effects. Each perturbation is set against the controls
  of its own batches. \code{nem(counts = )} does this and goes on to the hierarchy.
}
\usage{contrast(counts, samples = NULL, ..., threads = NULL)}
\arguments{
  \item{counts}{A base or \pkg{Matrix} matrix of genes by cells, with names; a sparse one is never made dense. Or a
    \code{SummarizedExperiment}, \code{SingleCellExperiment} or \code{Seurat} object. Or the path
    of an h5ad, h5mu or Cell Ranger file, a Cell Ranger folder, or a table.}
  \item{samples}{A data frame, or the path of a table, with a row for each cell. A column or its row names name the cells,
    and those that it omits are left out. A file's or an object's own table of cells will do in its place.}
  \item{...}{Options, by name:
    \describe{
      \item{\code{control}}{The label of the controls.}
      \item{\code{perturbation_column}, \code{batch_column}}{Each cell's perturbation, and its batch.}
      \item{\code{guide_column}}{Each cell's guide. The spread between control guides then sets the null.}
      \item{\code{depth_column}}{Each cell's depth; by default the sum of its counts.}
      \item{\code{guides}}{The path of a table of guides and targets, with which a file's rows of guides label the cells.}
      \item{\code{layer}, \code{modality}}{Which matrix of a file or an object to take.}
      \item{\code{bulk}}{Whether the columns are bulk samples; by default, if they are few and deep.}
    }}
  \item{threads}{How many threads to use; by default, one for each core.}
}
\value{
  A list that \code{\link{nem}} takes:
  \item{effects}{For each perturbation and gene, the log fold change to base 2, its error, z-score and p-values.}
  \item{perturbations}{Each one's cells, how far its own gene fell, its number of effects and whether it responded.}
  \item{guides}{With guides, whether each agrees with the others against its gene.}
  \item{summary}{What became of the cells, and any notes.}
}
\examples{
set.seed(1)
cells <- data.frame(target = rep(c("none", "g1"), each = 100), row.names = paste0("cell", 1:200))
rates <- matrix(2, 50, 200, dimnames = list(paste0("g", 1:50), rownames(cells)))
rates[1:5, cells$target == "g1"] <- 0.5
contrast(replace(rates, TRUE, rpois(length(rates), rates)), cells, control = "none", threads = 2)
}
