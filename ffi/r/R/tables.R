# Labels, matrices and long tables in any form, as the C code takes them.

as_inputs <- function(networks, labels, phenotypes, positive, exclude) {
  list(
    networks = as_edge_lists(networks, "network"),
    labels = as_labels(labels, positive),
    phenotypes = if (!is.null(phenotypes)) as_gene_matrix(phenotypes, "phenotypes"),
    exclude = as_names(exclude)
  )
}

# A named vector of 1, 0, and -1 for unlabelled.
as_labels <- function(labels, positive) {
  if (is.data.frame(labels)) {
    if (!all(c("gene", "label") %in% names(labels))) refuse("a data frame of labels needs the columns gene and label")
    labels <- stats::setNames(labels$label, as_names(labels$gene))
  }
  if (is.factor(labels) || !is.null(positive)) labels <- is_positive(labels, positive)
  if (is.character(labels) || is.null(names(labels))) {
    if (!is.character(labels) && all(labels %in% c(0, 1, NA))) refuse("labels need the genes for their names")
    return(stats::setNames(rep(1L, length(labels)), as_names(labels)))
  }
  if (!all(labels %in% c(0, 1, NA))) refuse("named labels must be TRUE, FALSE, 1, 0 or NA")
  stats::setNames(ifelse(is.na(labels), -1L, as.integer(labels)), names(labels))
}

is_positive <- function(labels, positive) {
  classes <- sort(unique(as.character(labels)))
  if (length(positive) != 1 || !positive %in% classes) {
    refuse("say which level marks the hits, with positive = one of: ", toString(classes, width = 80))
  }
  if (length(classes) > 2) refuse("labels have more than two levels: ", toString(classes, width = 80))
  stats::setNames(as.character(labels) == positive, names(labels))
}

as_gene_matrix <- function(x, what) {
  if (is.null(dim(x))) x <- matrix(x, dimnames = list(names(x), what))
  x <- as_matrix(x, what, "gene")
  if (is.null(rownames(x))) refuse(what, " must have row names or a column gene, since genes are matched by name")
  if (is.null(colnames(x)) && ncol(x) > 0) colnames(x) <- paste0(what, seq_len(ncol(x)))
  x
}

as_experiments <- function(x, what) {
  x <- as_matrix(x, what, "effect")
  if (is.null(colnames(x))) refuse(what, " must have the perturbed genes for column names")
  if (is.null(rownames(x))) rownames(x) <- formatC(seq_len(nrow(x)), width = nchar(nrow(x)), flag = "0")
  x
}

# A data frame's rows are named by its column `key`, or by a first column of text, or by its row names.
as_matrix <- function(x, what, key) {
  if (is.data.frame(x)) {
    # Indexing the data frame itself would make the repeated names of replicates unique.
    columns <- as.list(x)
    named_by <- c(match(key, names(x), 0), if (is.character(x[[1]]) || is.factor(x[[1]])) 1)
    named_by <- utils::head(named_by[named_by > 0], 1)
    rows <- if (length(named_by) > 0) as_names(x[[named_by]]) else if (.row_names_info(x) > 0) rownames(x)
    columns[named_by] <- NULL
    values <- unlist(Map(as_numbers, columns, paste("the column", names(columns))), use.names = FALSE)
    return(matrix(as.double(values), nrow(x), length(columns), dimnames = list(rows, names(columns))))
  }
  if (length(dim(x)) != 2) refuse(what, " must be a matrix or a data frame")
  x <- as.matrix(x)
  if (is.double(x)) x else matrix(as_numbers(x, what), nrow(x), ncol(x), dimnames = dimnames(x))
}

as_effects <- function(effects, reading) {
  if (inherits(effects, "perturbine_effects")) effects <- effects$effects
  values <- if (is.character(effects) && is.null(dim(effects))) {
    path.expand(effects)
  } else if (is.data.frame(effects)) {
    as_long_table(effects, reading)
  }
  list(values = if (is.null(values)) as_experiments(effects, "effects") else values, settings = reading)
}

# NULL if it is not a long table of differential expression.
as_long_table <- function(table, reading) {
  places <- .Call(C_differential_columns, names(table), NULL, reading)
  if (!is.null(places)) {
    columns <- as.list(table)[places]
    c(lapply(columns[1:2], as_names), Map(as_numbers, columns[3:4], paste("the column", names(columns)[3:4])))
  }
}

as_prior <- function(prior) {
  if (is.null(prior)) return(NULL)
  if (!is.data.frame(prior) || !all(c("upstream", "downstream", "prior") %in% names(prior))) {
    refuse("prior must be a data frame with the columns upstream, downstream and prior")
  }
  odds <- prior$prior
  if (!is.numeric(odds)) {
    rules <- c(required = Inf, forbidden = -Inf)[tolower(odds)]
    odds <- ifelse(is.na(rules), suppressWarnings(as.numeric(as.character(odds))), rules)
  }
  ends <- lapply(prior[c("upstream", "downstream")], as_names)
  list(prior = c(ends, list(log_odds = as.double(odds))))
}

as_numbers <- function(x, what) {
  if (!is.numeric(x) && !is.logical(x)) refuse(what, " must hold numbers")
  as.double(x)
}

# Entrez identifiers may come as numbers, and as.character() would write 100000 as 1e+05.
as_names <- function(x) {
  if (is.double(x)) replace(sprintf("%.15g", x), is.na(x), NA) else as.character(x)
}
