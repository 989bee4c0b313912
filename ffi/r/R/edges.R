# Networks and graphs in any form, as the lists that the C code takes.

# Calls `convert` on each of a list, or on the one thing given, with a name.
map_named <- function(x, what, convert, ...) {
  if (!is.list(x) || is.object(x)) x <- stats::setNames(list(x), what)
  given <- if (is.null(names(x))) character(length(x)) else names(x)
  Map(convert, x, ifelse(nzchar(given), given, paste0(what, seq_along(x))), MoreArgs = list(...))
}

is_table <- function(x) is.data.frame(x) || (is.matrix(x) && is.character(x))

as_edges <- function(x, name, directed = FALSE, options = list()) {
  if (inherits(x, "perturbine_hierarchy")) {
    ends <- lapply(x$relations[1:2], match, x$groups$gene)
    indexed(name, x$groups$gene, ends$upstream, ends$downstream)
  } else if (inherits(x, "igraph")) {
    edges_of_igraph(x, name, directed)
  } else if (is_table(x) || is_path(x)) {
    table <- tidy(x, name, if (directed) "relations" else "edges", options)
    list(name = name, genes = c(table[[1]], table[[2]]), weights = table$weight, columns = attr(table, "columns"))
  } else if (is.matrix(x) || inherits(x, "Matrix")) {
    edges_of_matrix(x, name)
  } else {
    refuse(name, " must be a path, a data frame of edges, a matrix or an igraph graph")
  }
}

indexed <- function(name, genes, from, to, weights = NULL) {
  if (is.character(weights) || is.factor(weights)) refuse("the weights of ", name, " must be numbers")
  list(
    name = name, genes = as_names(genes), from = as.integer(from) - 1L, to = as.integer(to) - 1L,
    weights = if (!is.null(weights)) as.double(weights)
  )
}

edges_of_igraph <- function(graph, name, directed) {
  genes <- igraph::vertex_attr(graph, "name")
  if (is.null(genes)) refuse(name, " needs vertex names, since genes are matched by name")
  if (directed && !igraph::is_directed(graph)) refuse(name, " must be a directed graph")
  ends <- igraph::as_edgelist(graph, names = FALSE)
  indexed(name, genes, ends[, 1], ends[, 2], igraph::edge_attr(graph, "weight"))
}

edges_of_matrix <- function(x, name) {
  if (is.null(rownames(x)) || is.null(colnames(x))) {
    refuse(name, " needs row and column names, since genes are matched by name")
  }
  if (is.matrix(x)) {
    at <- which(x != 0 | is.na(x), arr.ind = TRUE, useNames = FALSE)
    entries <- list(i = at[, 1], j = at[, 2], x = x[at])
  } else {
    # Going through compressed columns adds up repeated triplets, as the Matrix package does.
    entries <- Matrix::mat2triplet(Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x))
  }
  genes <- union(rownames(x), colnames(x))
  indexed(name, genes, match(rownames(x), genes)[entries$i], match(colnames(x), genes)[entries$j], entries$x)
}
