# Inferring, scoring and converting hierarchies.

nem <- function(effects, ..., data = NULL, max_p_value = NULL, min_log_fold_change = NULL, significant_only = NULL,
                counts = NULL, samples = NULL, prior = NULL, seed = NULL, threads = NULL) {
  if (missing(effects) == is.null(counts)) refuse("give either effects or counts")
  if (is.null(counts) && is.null(data) && is_experiment(effects)) counts <- effects
  reading <- reading_settings(data, max_p_value, min_log_fold_change, significant_only, ...)
  if (!is.null(prior)) prior <- list(prior = tidy(prior, "prior", "prior", table_settings(...)))
  options <- c(model_settings(..., seed = draw(seed), threads = threads), prior)
  parts <- if (is.null(counts)) {
    if (!is.null(samples) && !is_path(samples)) refuse("beside effects, samples must be a path")
    reading <- c(reading, settings(samples = samples))
    .Call(C_nem, as_effects(effects, reading), NULL, c(controls_prior(effects), options))
  } else {
    call_with_counts(C_nem_of_counts, counts, samples, c(reading, options))
  }
  with_columns(as_result(parts, "hierarchy"), attr(prior$prior, "columns"))
}

score <- function(effects, graphs, ..., data = NULL, max_p_value = NULL, min_log_fold_change = NULL,
                  significant_only = NULL) {
  reading <- reading_settings(data, max_p_value, min_log_fold_change, significant_only, ...)
  if (is_paths(graphs)) graphs <- as.list(graphs)
  graphs <- map_named(graphs, "graph", as_edges, directed = TRUE, options = table_settings(...))
  .Call(C_score, as_effects(effects, reading), graphs, c(controls_prior(effects), model_settings(...)))$scores
}

reading_settings <- function(data, max_p_value, min_log_fold_change, significant_only, ...) {
  c(table_settings(...), settings(
    data = data, max_p_value = max_p_value, min_log_fold_change = min_log_fold_change,
    significant_only = significant_only
  ))
}

# The rates that discretise() measured. Options that come later take their place.
controls_prior <- function(effects) {
  if (inherits(effects, "perturbine_effects")) do.call(settings, effects$summary[c("prior_alpha", "prior_beta")])
}

discretise <- function(expression, ...) {
  table <- tidy(experiments(expression, "expression"), "expression", "measurements", table_settings(...))
  effects <- as_result(.Call(C_discretise, as_matrix(table), NULL, model_settings(...)), "effects")
  with_columns(effects, attr(table, "columns"))
}

hierarchy <- function(graph, ...) {
  edges <- as_edges(graph, "graph", TRUE, settings(...))
  with_columns(as_result(.Call(C_hierarchy, edges, NULL, settings()), "hierarchy"), edges$columns)
}

with_columns <- function(result, columns) {
  if (length(columns) > 0) result$summary$columns <- c(as.list(result$summary$columns), columns)
  result
}

simulate_hierarchy <- function(..., seed = NULL) {
  tables <- .Call(C_simulate_hierarchy, NULL, NULL, settings(..., seed = draw(seed)))
  list(effects = as_matrix(tables$effects), truth = tables$truth, summary = tables$summary)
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
