nested <- cbind(top = 1, b = rep(0:1, 20), b = rep(0:1, 20), c = rep(1:0, 20))
pairs <- function(fit) paste(fit$relations$upstream, fit$relations$downstream)

test_that("a matrix, a data frame, a long table and a file give the same hierarchy", {
  long <- data.frame(
    gene = 1:40, perturbation = rep(c("top", "b", "c"), each = 40),
    logFC = -2 * c(nested[, -2]), FDR = 0.9 - 0.89 * c(nested[, -2])
  )
  path <- tempfile()
  write.csv(long, path)
  for (effects in list(nested, nested == 1, as.data.frame(nested), long, path, replace(nested, 1:3, NA))) {
    expect_identical(pairs(nem(effects, data = "binary", threads = 2)), c("top b", "top c"))
  }
  expect_identical(nem(as.data.frame(nested))$summary$input$perturbations, 3)
  expect_identical(pairs(nem(6 * nested - 3, data = "log-odds")), c("top b", "top c"))
  expect_error(nem(nested - 0.5), "only 0 and 1")
})

test_that("signed data gives signed relations, from a matrix, a long table or a file for each perturbation", {
  experiments <- simulate_hierarchy(data = "z-scores", genes = 4, replicates = 1, acyclic = TRUE, seed = 3)
  z <- experiments$effects
  signed <- function(table) sort(paste(table$upstream, table$downstream, table$sign))
  long <- data.frame(perturbation = colnames(z)[col(z)], gene = rownames(z), logFC = c(z))
  long$pvalue <- 2 * pnorm(-abs(long$logFC))
  paths <- file.path(tempdir(), paste0(colnames(z), ".csv"))
  Map(write.csv, split(long[-1], long$perturbation), paths, row.names = FALSE)
  for (fit in list(nem(z, data = "z-scores"), nem(long), nem(paths))) {
    expect_identical(signed(fit$relations), signed(experiments$truth))
  }
  pdf(NULL)
  on.exit(dev.off())
  expect_identical(plot(fit), plot(fit, "effects"))
  expect_null(nem(long, no_pictures = TRUE)$layout)
})

test_that("a data frame's columns get their roles as a file's do", {
  graph <- hierarchy(data.frame(target = c("b", "c"), note = "seen", source = c("a", "b")))
  expect_identical(pairs(graph), c("a b", "a c", "b c"))
  expect_identical(graph$summary$columns[[1]]$left, "note")
  expect_output(print(summary(graph)), "left out +note")
  expect_error(hierarchy(data.frame(u = "a", v = "b", w = "c")), "from_column and to_column")
  expect_identical(pairs(hierarchy(data.frame(u = "a", v = "b", w = "c"), from_column = "w", to_column = "u")), "c a")
  for (renamed in list(data.frame(nested), as.matrix(data.frame(nested)))) {
    expect_error(nem(renamed), "b and b.1 look like replicates")
    expect_identical(pairs(nem(renamed, replicates = "merge")), c("top b", "top c"))
  }
  expect_identical(pairs(nem(t(`rownames<-`(nested, paste0("e", 1:40))), transpose = TRUE)), c("top b", "top c"))
  one <- data.frame(perturbation = "a", logFC = c(-1, 2), FDR = 0.01, row.names = c("x", "y"))
  expect_error(nem(rbind(one, transform(one, perturbation = "b"))), "rbind")
})

test_that("priors hold, and graphs are scored", {
  fit <- nem(nested, prior = data.frame(upstream = "top", downstream = "c", prior = "forbidden"))
  expect_false("top c" %in% pairs(fit))
  best <- nem(nested, alpha = 0.1, beta = 0.1)
  scores <- score(nested, list(best = best, as.matrix(best), other = fit$relations), alpha = 0.1, beta = 0.1)
  expect_identical(scores$log_likelihood[1:2], rep(best$summary$log_likelihood, 2))
  expect_lt(scores$lead[3], 0)
})

test_that("discretised expression goes straight into nem", {
  expression <- cbind(off = 0, on = 4, 4 - 4 * nested)
  effects <- discretise(expression, positive_control = "on", negative_control = "off", log_base = 2)
  expect_identical(names(effects$effects), c("effect", "top", "b", "b", "c"))
  expect_identical(pairs(nem(effects)), c("top b", "top c"))
  expect_equal(nem(effects)$summary$options$prior_beta, 0.5 / 40.5)
})

test_that("a graph with a cycle is closed, merged and converted", {
  graph <- hierarchy(data.frame(from = c("a", "b", "b"), to = c("b", "a", "NA")))
  expect_identical(graph$groups$level, c(2, 2, 1))
  expect_identical(unname(as.matrix(graph)), rbind(c(0, 1, 1), c(1, 0, 1), 0))
  skip_if_not_installed("igraph")
  expect_identical(igraph::as_edgelist(igraph::as.igraph(graph, merged = TRUE)), cbind("a+b", "NA"))
  expect_identical(hierarchy(igraph::as.igraph(graph))$relations, graph$relations)
})

test_that("results print, plot and survive saveRDS, with or without a hierarchy", {
  pdf(NULL)
  on.exit(dev.off())
  for (fit in list(nem(nested, bootstrap = 3), nem(nested[, -1], bootstrap = 3))) {
    saveRDS(fit, path <- tempfile())
    expect_identical(readRDS(path), fit)
    expect_output(print(fit), "relations among")
    expect_identical(plot(fit), plot(fit, "effects"))
  }
})

test_that("a fit is written as a page, and drawn again in part", {
  fit <- nem(simulate_hierarchy(effects = 150, seed = 1)$effects)
  expect_match(readLines(write_report(fit, tempfile()), 1), "<!DOCTYPE html>")
  drawn <- figure(fit, genes = c("S1", "S2"), gene_sets = list(kinases = "S1"))
  expect_match(drawn$hierarchy.svg, "kinases")
  expect_false(grepl("S3", drawn$heatmap.svg))
  expect_error(figure(fit, module = 99), "no module 99")
})
