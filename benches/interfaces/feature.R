# Runs one feature through the R interface, as features.py describes.
library(perturbine)

arguments <- commandArgs(trailingOnly = TRUE)
given <- split(sub("^[^=]*=", "", arguments[-(1:2)]), sub("=.*", "", arguments[-(1:2)]))
files <- c("network", "graph", "labels", "phenotypes", "profiles", "expression", "effects")
options <- lapply(given[setdiff(names(given), files)], utils::type.convert, as.is = TRUE)

networks <- do.call(c, lapply(c(given$network, given$graph), read_networks))
labels <- if (!is.null(given$labels)) read_labels(given$labels)
table <- lapply(c(given$phenotypes, given$profiles, given$expression), read_phenotypes)
analysis <- switch(arguments[2],
  prioritise = function(...) prioritise(networks, labels, table[[1]], ..., seed = 1)$ranking,
  evaluate = function(...) evaluate(networks, labels, table[[1]], ..., seed = 1)$performance,
  network = function(...) correlate(table[[1]], ...),
  nem = function(...) nem(given$effects, ..., seed = 1)$relations,
  discretise = function(...) discretise(table[[1]], ...)$effects,
  hierarchy = function() hierarchy(networks[[1]])$relations
)

fastest <- Inf
for (attempt in seq_len(as.integer(arguments[1]))) {
  start <- Sys.time()
  result <- do.call(analysis, options)
  fastest <- min(fastest, as.double(Sys.time() - start, units = "secs"))
}
numbers <- lapply(Filter(is.numeric, as.list(result)), utils::head, 1000)
writeLines(sprintf("%.17g", c(fastest, unlist(numbers, use.names = FALSE))))
