# Results, and how they are shown as text.

as_result <- function(parts, kind) {
  parts$summary.json <- NULL
  structure(parts, class = c(paste0("perturbine_", kind), "perturbine"))
}

print.perturbine <- function(x, n = 10, ...) {
  overview <- summary(x)
  overview$tables <- overview$tables[1]
  print(overview, n = n, ...)
  cat("Parts:", paste0("$", names(x)), fill = TRUE)
  invisible(x)
}

summary.perturbine <- function(object, ...) {
  about <- object$summary
  overview <- switch(class(object)[1],
    perturbine_ranking = list(
      headline = sprintf("%d genes ranked by %s, from %s", NROW(object$ranking), about$options$method, known(about)),
      tables = c(
        lapply(tables_of(object, "ranking", "hits"), function(list) list[!grepl("^part_|^phenotype_", names(list))]),
        tables_of(object, "sets", "weights", "fixed_effects"), list(sources = sources(about))
      )
    ),
    perturbine_evaluation = list(
      headline = sprintf("%d-fold cross-validation of %s", about$options$folds, known(about)),
      tables = list(performance = object$performance, stability = object$stability, sources = sources(about))
    ),
    perturbine_hierarchy = list(
      headline = sprintf(
        "%d relations among %d genes in %d groups%s",
        about$relations, nrow(object$groups), length(unique(object$groups$group)), rates(about)
      ),
      tables = tables_of(object, "hierarchy", "modules", "groups")
    ),
    perturbine_contrast = list(
      headline = sprintf("%d cells or samples used, %d of them controls", about$counts$used, about$counts$controls),
      tables = unclass(object)["perturbations"]
    ),
    perturbine_effects = list(
      headline = sprintf("%d of %d rows kept as effects%s", about$input$used, about$input$rows, rates(about)),
      tables = unclass(object)["effects"]
    )
  )
  overview$tables$columns <- column_roles(about)
  structure(c(overview, list(findings = about$findings, notes = about$notes)), class = "perturbine_summary")
}

print.perturbine_summary <- function(x, n = 10, digits = 3, ...) {
  sentences <- c(as.character(x$findings), sprintf("Note: %s", as.character(x$notes)))
  writeLines(c(x$headline, strwrap(sentences, exdent = 2)))
  for (name in names(Filter(nrow, x$tables))) {
    table <- x$tables[[name]]
    cat("\n", name, ":\n", sep = "")
    print(utils::head(table, n), digits = digits, row.names = FALSE, ...)
    if (nrow(table) > n) cat(" and", nrow(table) - n, "more\n")
  }
  invisible(x)
}

tables_of <- function(result, ...) unclass(result)[intersect(c(...), names(result))]

# Which columns were taken for what, and which were left.
column_roles <- function(about) {
  of_table <- function(account) {
    roles <- Filter(length, c(account$taken, list("left out" = account$left)))
    columns <- vapply(roles, toString, "", width = 60)
    if (length(roles) > 0) data.frame(table = account$table, role = names(roles), columns = columns)
  }
  do.call(rbind, lapply(unname(about$columns), of_table))
}

known <- function(about) {
  sprintf("%d known hits and %d known non-hits", about$input$positives, about$input$negatives)
}

rates <- function(about) {
  if (is.null(about$alpha)) "" else sprintf("; alpha %.3f, beta %.3f", about$alpha, about$beta)
}

sources <- function(about) {
  counts <- c("source", "used", "matched", "merged", "excluded", "left_out")
  do.call(rbind, lapply(unname(about$input$sources), function(source) as.data.frame(source[counts])))
}
