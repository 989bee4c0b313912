# Ranking hits, and building the networks for it.

prioritise <- function(networks, labels, phenotypes = NULL, ..., positive = NULL, exclude = NULL,
                       seed = NULL, threads = NULL) {
  inputs <- as_inputs(networks, labels, phenotypes, positive, exclude)
  as_result(.Call(C_prioritise, inputs, NULL, settings(..., seed = draw(seed), threads = threads)), "ranking")
}

evaluate <- function(networks, labels, phenotypes = NULL, ..., positive = NULL, exclude = NULL,
                     seed = NULL, threads = NULL) {
  inputs <- as_inputs(networks, labels, phenotypes, positive, exclude)
  as_result(.Call(C_evaluate, inputs, NULL, settings(..., seed = draw(seed), threads = threads)), "evaluation")
}

correlate <- function(profiles, ..., threads = NULL) {
  .Call(C_correlate, as_gene_matrix(profiles, "profiles"), NULL, settings(..., threads = threads))$edges
}

thin <- function(network, neighbours) {
  .Call(C_thin, as_edges(network, "network"), as_count(neighbours, "neighbours"), settings())$edges
}

simulate_screen <- function(..., seed = NULL) {
  group_networks(.Call(C_simulate_screen, NULL, NULL, settings(..., seed = draw(seed))), c("truth", "summary"))
}

solve_laplacian <- function(network, b, shift = 0, ..., threads = NULL) {
  edges <- as_edges(network, "network")
  values <- as_gene_matrix(b, "b")
  ends <- if (is.null(edges$from)) edges$genes else edges$genes[c(edges$from, edges$to) + 1]
  unknown <- setdiff(ends, rownames(values))
  if (length(unknown) > 0) refuse("b has no value for the gene ", unknown[1])
  if (anyDuplicated(rownames(values))) refuse("b names a gene twice")
  places <- matrix(match(ends, rownames(values)), ncol = 2)
  edges <- indexed("network", rownames(values), places[, 1], places[, 2], edges$weights)
  system <- list(b = values, start = replace(values, TRUE, 0), shift = shift)
  x <- .Call(C_solve_laplacian, edges, system, settings(..., threads = threads))
  if (is.null(dim(b))) stats::setNames(x[, 1], rownames(x)) else x
}
