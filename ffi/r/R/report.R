# The page and the figures, which the library draws.

write_report <- function(x, path = "report.html") {
  if (is.null(x[["report.html"]])) refuse("only prioritise(), evaluate() and nem() with its pictures give a report")
  write_text(x[["report.html"]], as_path(path))
}

figure <- function(x, folder = NULL, genes = NULL, module = NULL, min_confidence = NULL, gene_sets = NULL, ...) {
  if (is.null(x[["figure.json"]])) refuse("only a result of nem() with its pictures can be drawn again")
  inputs <- as_inputs(list(), NULL, NULL, NULL, NULL, gene_sets, settings(...))
  options <- c(list(genes = I(as_names(genes))), settings(module = module, min_confidence = min_confidence))
  drawn <- .Call(C_figure, inputs, x[["figure.json"]], options)[c("hierarchy.svg", "heatmap.svg")]
  if (is.null(folder)) return(drawn)
  dir.create(as_path(folder), showWarnings = FALSE, recursive = TRUE)
  Map(write_text, drawn, file.path(as_path(folder), names(drawn)))
  invisible(drawn)
}

write_text <- function(text, path) {
  writeBin(charToRaw(text), path)
  invisible(path)
}
