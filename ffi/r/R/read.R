# The library's file readers.

read_networks <- function(path, min_score = NULL, protein_info = NULL, taxon = NULL, systematic_names = NULL, ...) {
  options <- settings(
    min_score = min_score, protein_info = protein_info, taxon = taxon, systematic_names = systematic_names, ...
  )
  read_input(path, "networks", options)
}

read_labels <- function(path, gene_set = NULL, ...) {
  read_input(path, "labels", settings(gene_set = gene_set, ...))
}

read_phenotypes <- function(path, columns = NULL, ...) {
  read_input(path, "phenotypes", c(list(columns = I(as.character(columns))), settings(...)))
}

read_input <- function(path, input, options) {
  number <- match(input, c("networks", "labels", "phenotypes")) - 1L
  group_networks(.Call(C_read, as_path(path), number, options), "summary")[[input]]
}

# Gathers the tables of networks, which come first and may have any name, into one list.
group_networks <- function(tables, others) {
  count <- length(tables) - length(c("labels", "phenotypes", others, "summary.json"))
  c(list(networks = tables[seq_len(count)]), tables[count + seq_len(2 + length(others))])
}
