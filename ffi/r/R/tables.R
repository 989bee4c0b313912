# Vectors, matrices and data frames as named columns. The library gives those their roles.

as_table <- function(x, name) {
  if (is.data.frame(x)) {
    # Indexing the data frame itself would make the repeated names of replicates unique.
    columns <- as.list(x)
    rows <- if (.row_names_info(x) > 0) attr(x, "row.names")
  } else if (length(dim(x)) == 2) {
    x <- as.matrix(x)
    columns <- lapply(seq_len(ncol(x)), function(column) x[, column])
    names(columns) <- if (is.null(colnames(x))) sprintf("V%d", seq_len(ncol(x))) else colnames(x)
    rows <- rownames(x)
  } else {
    refuse(name, " must be a matrix or a data frame")
  }
  columns <- c(if (!is.null(rows)) stats::setNames(list(rows), ""), columns)
  list(name = name, columns = Map(as_column, columns, names(columns)))
}

as_column <- function(x, name) {
  if (NCOL(x) > 1) refuse("the column ", name, " holds a matrix; give each of its columns a name of its own")
  if (is.numeric(x) || is.logical(x)) as.double(x) else as.character(x)
}

# Each input is a path or a table, in the order of ptb_input.
as_inputs <- function(networks, labels, phenotypes, exclude, controls, gene_sets, options) {
  input <- function(x, name, frame) if (is_path(x)) as_path(x) else if (!is.null(x)) as_table(frame(x), name)
  as_network <- function(x, name) if (is_path(x) || is_table(x)) input(x, name, identity) else as_edges(x, name)
  genes <- function(x, name) {
    if (is_path(x) && file.exists(x)) return(as_path(x))
    if (length(x) > 0) as_table(if (is.null(dim(x))) data.frame(gene = as_names(x)) else x, name)
  }
  others <- list(
    input(labels, "labels", function(x) label_frame(x, options$positive)),
    input(phenotypes, "phenotypes", function(x) gene_matrix(x, "phenotypes")),
    genes(exclude, "exclude"),
    genes(controls, "controls"),
    input(gene_sets, "gene_sets", set_frame)
  )
  networks <- map_named(if (is_paths(networks)) as.list(networks) else networks, "network", as_network)
  list(networks = networks, others = others, settings = options)
}

set_frame <- function(sets) {
  if (!is.null(dim(sets))) return(sets)
  if (!is.list(sets) || is.null(names(sets))) refuse("gene_sets must be a named list, a data frame or a path")
  data.frame(set = rep(names(sets), lengths(sets)), gene = unlist(lapply(sets, as_names), use.names = FALSE))
}

# A vector lists the hits, or has labels for its names.
label_frame <- function(labels, positive) {
  if (!is.null(dim(labels))) return(labels)
  if (!is.null(names(labels)) && (!is.null(positive) || !are_genes(labels))) {
    return(data.frame(gene = names(labels), label = unname(labels)))
  }
  if (is.logical(labels) || !is.null(positive)) refuse("labels need the genes for their names")
  data.frame(gene = as_names(labels))
}

# A factor of genes has more than two levels and none twice, whatever names it has kept.
are_genes <- function(x) is.character(x) || (is.factor(x) && length(x) > 2 && !anyDuplicated(x))

gene_matrix <- function(x, what) {
  if (is.null(dim(x))) x <- matrix(x, dimnames = list(names(x), what))
  if (is.data.frame(x)) return(x)
  if (is.null(rownames(x))) refuse(what, " must have row names or a column gene, since genes are matched by name")
  if (is.null(colnames(x)) && ncol(x) > 0) colnames(x) <- paste0(what, seq_len(ncol(x)))
  x
}

experiments <- function(x, what) {
  if (inherits(x, "SummarizedExperiment")) x <- as.matrix(SummarizedExperiment::assay(x))
  # limma's decideTests() gives -1, 0 or 1.
  if (inherits(x, "TestResults")) x <- abs(x@.Data)
  if (length(dim(x)) == 2 && !is.data.frame(x)) {
    if (is.null(colnames(x))) refuse(what, " must have the perturbed genes for column names")
    if (is.null(rownames(x))) rownames(x) <- formatC(seq_len(nrow(x)), width = nchar(nrow(x)), flag = "0")
  }
  x
}

as_effects <- function(effects, options) {
  if (inherits(effects, c("perturbine_effects", "perturbine_contrast"))) {
    effects <- effects$effects
    options <- c(list(replicates = "apart"), options)
  }
  values <- if (is_paths(effects)) expand(effects) else as_table(experiments(effects, "effects"), "effects")
  list(values = values, settings = options)
}

# The table in its plain form, with the account of its columns as an attribute.
tidy <- function(x, name, content, options) {
  number <- match(content, c("edges", "relations", "prior", "profiles", "measurements")) - 1L
  parts <- .Call(C_tidy, if (is_path(x)) as_path(x) else as_table(x, name), number, options)
  if (is.data.frame(parts[[2]])) refuse(name, " holds several networks; choose one from read_networks()")
  structure(parts[[1]], columns = parts$summary$columns)
}

# A plain table whose first column names the rows.
as_matrix <- function(table) {
  values <- as.list(table)[-1]
  matrix(as.double(unlist(values, use.names = FALSE)), nrow(table), dimnames = list(table[[1]], names(values)))
}

# A matrix of numbers needs no roles.
as_profiles <- function(x, what, options) {
  if (!is_path(x)) x <- gene_matrix(x, what)
  if (is.matrix(x) && is.double(x) && length(options) == 0) x else as_matrix(tidy(x, what, "profiles", options))
}

# Entrez identifiers may come as numbers, and as.character() would write 100000 as 1e+05.
as_names <- function(x) {
  if (is.double(x)) replace(sprintf("%.15g", x), is.na(x), NA) else as.character(x)
}
