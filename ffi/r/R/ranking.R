# Ranking hits, and building the networks for it.

prioritise <- function(networks, labels = NULL, phenotypes = NULL, ..., positive = NULL, columns = NULL, exclude = NULL,
                       controls = NULL, gene_sets = NULL, seed = NULL, threads = NULL) {
  reading <- input_settings(positive, columns, ...)
  inputs <- as_inputs(networks, labels, phenotypes, exclude, controls, gene_sets, reading)
  options <- model_settings(..., seed = draw(seed), threads = threads)
  as_result(.Call(C_prioritise, inputs, NULL, options), "ranking")
}

evaluate <- function(networks, labels, phenotypes = NULL, ..., positive = NULL, columns = NULL, exclude = NULL,
                     seed = NULL, threads = NULL) {
  inputs <- as_inputs(networks, labels, phenotypes, exclude, NULL, NULL, input_settings(positive, columns, ...))
  options <- model_settings(..., seed = draw(seed), threads = threads)
  as_result(.Call(C_evaluate, inputs, NULL, options), "evaluation")
}

input_settings <- function(positive, columns, ...) {
  if (is.logical(positive)) positive <- as.integer(positive)
  chosen <- list(columns = I(as.character(columns)))
  c(table_settings(...), settings(positive = if (!is.null(positive)) as_names(positive)), chosen)
}

correlate <- function(profiles, ..., threads = NULL) {
  profiles <- as_profiles(profiles, "profiles", table_settings(...))
  .Call(C_correlate, profiles, NULL, model_settings(..., threads = threads))$edges
}

thin <- function(network, neighbours, ...) {
  edges <- as_edges(network, "network", options = settings(...))
  .Call(C_thin, edges, as_count(neighbours, "neighbours"), settings())$edges
}

simulate_screen <- function(..., seed = NULL) {
  group_networks(.Call(C_simulate_screen, NULL, NULL, settings(..., seed = draw(seed))), c("truth", "summary"))
}

solve_laplacian <- function(network, b, shift = 0, ..., threads = NULL) {
  edges <- as_edges(network, "network", options = table_settings(...))
  values <- as_profiles(b, "b", list())
  ends <- if (is.null(edges$from)) edges$genes else edges$genes[c(edges$from, edges$to) + 1]
  unknown <- setdiff(ends, rownames(values))
  if (length(unknown) > 0) refuse("b has no value for the gene ", unknown[1])
  if (anyDuplicated(rownames(values))) refuse("b names a gene twice")
  places <- matrix(match(ends, rownames(values)), ncol = 2)
  edges <- indexed("network", rownames(values), places[, 1], places[, 2], edges$weights)
  system <- list(b = values, start = replace(values, TRUE, 0), shift = shift)
  x <- .Call(C_solve_laplacian, edges, system, model_settings(..., threads = threads))
  if (is.null(dim(b))) stats::setNames(x[, 1], rownames(x)) else x
}
