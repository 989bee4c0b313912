# Runs one analysis with an R package, and prints the seconds that the analysis alone took.
# Usage: Rscript peers.R PACKAGE METHOD FOLDER, where FOLDER comes from `perturbine simulate`.

read_tsv <- function(path, ...) utils::read.delim(path, check.names = FALSE, ...)

netprior_call <- function(folder) {
  phenotypes <- as.matrix(read_tsv(file.path(folder, "phenotypes.tsv"), row.names = 1))
  genes <- rownames(phenotypes)
  networks <- lapply(list.files(folder, "^(informative|noise)", full.names = TRUE), function(path) {
    edges <- read_tsv(path)
    ends <- cbind(match(edges$gene_a, genes), match(edges$gene_b, genes))
    Matrix::sparseMatrix(c(ends), c(ends[, 2:1]), x = 1, dims = rep(length(genes), 2), dimnames = list(genes, genes))
  })
  names(networks) <- seq_along(networks)
  known <- read_tsv(file.path(folder, "labels.tsv"))
  labels <- factor(known$label[match(genes, known$gene)])
  function() {
    netprioR::netprioR(networks, phenotypes, labels, fit.model = TRUE, use.cg = length(genes) > 2000, verbose = FALSE)
  }
}

hierarchy_call <- function(package, method, folder) {
  table <- read_tsv(file.path(folder, "effects.tsv"))
  effects <- do.call(cbind, as.list(table)[-1])
  rownames(effects) <- table$effect
  if (package == "mnem") {
    ratios <- ifelse(effects == 1, log2(0.8 / 0.05), log2(0.2 / 0.95))
    return(function() mnem::nem(ratios, search = method))
  }
  control <- nem::set.default.parameters(unique(colnames(effects)), type = "mLL", para = c(0.05, 0.2))
  function() nem::nem(effects, inference = method, control = control)
}

arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))
analysis <- if (arguments[1] == "netprioR") {
  netprior_call(arguments[3])
} else {
  hierarchy_call(arguments[1], arguments[2], arguments[3])
}
cat("\n", system.time(analysis())[["elapsed"]], "\n")
