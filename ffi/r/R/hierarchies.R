# Inferring, scoring and converting hierarchies.

nem <- function(effects, ..., data = NULL, max_p_value = NULL, min_log_fold_change = NULL, prior = NULL,
                seed = NULL, threads = NULL) {
  reading <- settings(data = data, max_p_value = max_p_value, min_log_fold_change = min_log_fold_change)
  options <- c(controls_prior(effects), settings(..., seed = draw(seed), threads = threads), as_prior(prior))
  as_result(.Call(C_nem, as_effects(effects, reading), NULL, options), "hierarchy")
}

score <- function(effects, graphs, ..., data = NULL, max_p_value = NULL, min_log_fold_change = NULL) {
  reading <- settings(data = data, max_p_value = max_p_value, min_log_fold_change = min_log_fold_change)
  options <- c(controls_prior(effects), settings(...))
  .Call(C_score, as_effects(effects, reading), as_edge_lists(graphs, "graph", TRUE), options)$scores
}

# The rates that discretise() measured. Options that come later take their place.
controls_prior <- function(effects) {
  if (inherits(effects, "perturbine_effects")) do.call(settings, effects$summary[c("prior_alpha", "prior_beta")])
}

discretise <- function(expression, ...) {
  as_result(.Call(C_discretise, as_experiments(expression, "expression"), NULL, settings(...)), "effects")
}

hierarchy <- function(graph) {
  as_result(.Call(C_hierarchy, as_edges(graph, "graph", TRUE), NULL, settings()), "hierarchy")
}

simulate_hierarchy <- function(..., seed = NULL) {
  tables <- .Call(C_simulate_hierarchy, NULL, NULL, settings(..., seed = draw(seed)))
  list(effects = as_experiments(tables$effects, "effects"), truth = tables$truth, summary = tables$summary)
}

as.matrix.perturbine_hierarchy <- function(x, merged = FALSE, ...) {
  graph <- nodes_and_edges(x, merged)
  adjacency <- matrix(0, length(graph$nodes), length(graph$nodes), dimnames = list(graph$nodes, graph$nodes))
  adjacency[cbind(graph$edges$upstream, graph$edges$downstream)] <- 1
  adjacency
}

hierarchy_as_igraph <- function(x, merged = FALSE, ...) {
  graph <- nodes_and_edges(x, merged)
  # igraph would take the gene "NA" for a missing name, so edges go by number.
  ends <- match(rbind(graph$edges$upstream, graph$edges$downstream), graph$nodes)
  nodes <- igraph::add_vertices(igraph::make_empty_graph(), length(graph$nodes), name = graph$nodes)
  igraph::add_edges(nodes, ends, attr = as.list(graph$edges)[-(1:2)])
}

nodes_and_edges <- function(x, merged) {
  if (merged) {
    list(nodes = unique(x$groups$group), edges = x$hierarchy)
  } else {
    list(nodes = x$groups$gene, edges = x$relations)
  }
}
