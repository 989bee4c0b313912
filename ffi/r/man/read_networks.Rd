\name{read_networks}
\alias{read_networks}
\alias{read_labels}
\alias{read_phenotypes}
\title{Read Files as They Were Downloaded or Saved}
\description{
  The command line's readers. They take tabs, commas, semicolons or spaces, xlsx and compressed files, and keep every
  gene name as it is. \code{\link{nem}} takes the path of its file directly.
}
\usage{
read_networks(path, min_score = NULL, protein_info = NULL, taxon = NULL,
              systematic_names = NULL, ...)
read_labels(path, gene_set = NULL, ...)
read_phenotypes(path, columns = NULL, ...)
}
\arguments{
  \item{path}{For networks: an edge list, SIF, STRING's links or BioGRID's tab3. For labels: a table of genes and
    labels, a list of hits or a GMT file. For phenotypes: a table, MAGeCK's gene summary or BAGEL's output.}
  \item{min_score}{STRING: the smallest score that makes an edge, 400 by default.}
  \item{protein_info}{STRING: the path of its \code{protein.info} file, for gene names in place of identifiers.}
  \item{taxon}{BioGRID: the NCBI taxon to keep. A file with several needs it.}
  \item{systematic_names}{BioGRID: take systematic names, such as yeast ORFs, in place of symbols.}
  \item{gene_set}{In a file of several sets, the one whose genes are the known hits.}
  \item{columns}{The columns to take. By default the effect sizes of a table of tests, or else all measurements.}
  \item{...}{Options that say how columns get their roles: see \link{perturbine-tables}.}
}
\value{
  What \code{\link{prioritise}} takes. \code{read_networks} returns a named list of data frames, with one for each
  STRING channel, or for BioGRID's physical and genetic edges. The others return one data frame.
}
\examples{
path <- tempfile(fileext = ".csv")
writeLines(c("Gene;IL2", "LCK;-2,5", "NA;0,1"), path)
read_phenotypes(path)

writeLines(c("protein1 protein2 combined_score", "9606.A 9606.B 900", "9606.A 9606.C 200"), path)
read_networks(path, min_score = 700)
}
