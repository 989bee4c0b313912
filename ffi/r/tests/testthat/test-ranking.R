screen <- simulate_screen(genes = 200, labelled = 0.2, seed = 1)
rank <- function(networks = screen$networks, labels = screen$labels, phenotypes = screen$phenotypes, ...) {
  prioritise(networks, labels, phenotypes, ..., seed = 1, threads = 2)$ranking
}
expected <- rank()

test_that("every form of a network gives the same ranking", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("Matrix")
  graphs <- lapply(screen$networks, igraph::graph_from_data_frame, directed = FALSE)
  sparse <- lapply(graphs, function(graph) igraph::as_adjacency_matrix(igraph::simplify(graph)))
  shuffled <- lapply(sparse, function(x) as.matrix(x)[, rev(colnames(x))])
  for (networks in list(graphs, sparse, lapply(sparse, Matrix::forceSymmetric), shuffled)) {
    expect_identical(rank(networks), expected)
  }
})

test_that("every form of the labels and phenotypes does too", {
  hit <- setNames(screen$labels$label == 1, screen$labels$gene)
  classes <- factor(ifelse(hit, "hit", "non-hit"))
  expect_identical(rank(labels = hit), expected)
  expect_identical(rank(labels = c(hit * 1, setNames(NA, expected$gene[1]))), expected)
  expect_identical(rank(labels = classes, positive = "hit"), expected)
  expect_identical(rank(labels = names(which(hit))), rank(labels = hit[hit]))
  values <- rev(setNames(screen$phenotypes[[2]], screen$phenotypes$gene))
  expect_identical(unname(rank(phenotypes = values)), unname(expected))
  expect_identical(rank(phenotypes = data.frame(phenotype = values)), expected)
  expect_setequal(rank(phenotypes = replace(values, 1:20, NA))$gene, expected$gene)
  expect_false(expected$gene[1] %in% rank(exclude = expected$gene[1])$gene)
})

test_that("what cannot be understood is refused, with its cause", {
  expect_error(rank(labels = factor(c(a = "up", b = "down"))), "label_column|positive")
  expect_error(rank(labels = c(TRUE, FALSE)), "names")
  expect_error(rank(labels = c("x", "y", "z")), "only 0 of the 3")
  expect_error(rank(diag(3)), "row and column names")
  expect_error(rank(data.frame(a = "x", b = NA)), "row 1: a name is empty or missing")
  expect_error(rank(data.frame(a = "x", b = "y", weight = NA)), "must be finite")
  expect_error(rank(phenotypes = data.frame(gene = "x", note = "y")), "which columns are phenotypes, among gene, note")
  expect_error(rank(method = "best"), "crossfit")
  expect_error(rank(mehtod = "em"), "mehtod is not an option")
  expect_error(prioritise(screen$networks, screen$labels, seed = -1), "whole number")
})

test_that("evaluation sets the ranking beside its baselines", {
  check <- evaluate(screen$networks, screen$labels, screen$phenotypes, folds = 3, seed = 1, threads = 2)
  expect_identical(check$performance$method, c("crossfit", "em", "phenotype", "degree"))
  expect_output(print(summary(check)), "3-fold")
})

test_that("networks are built, thinned and solved", {
  profiles <- rbind(a = 1:4, b = c(2, 4, 6, 9), c = c(4, 1, 3, 2))
  expect_equal(correlate(profiles)$weight, cor(profiles["a", ], profiles["b", ]))
  triangle <- data.frame(a = c(1e5, 1e5, 2), b = c(2, 3, 3), strength = 3:1)
  expect_identical(sort(thin(triangle, 1)$weight), c(2, 3))
  expect_equal(solve_laplacian(triangle[1, ], c("2" = 0, "100000" = 7), 1), c("2" = 3, "100000" = 4))
  expect_error(solve_laplacian(triangle[1, ], c("2" = 0, "100000" = 7)), "no convergence")
})

test_that("the readers keep names that look like missing values", {
  path <- tempfile()
  write.csv2(data.frame(gene = c("NA", "7157"), x = c(1.5, NA), y = 1:0), path)
  expect_identical(read_phenotypes(path, "x"), data.frame(gene = c("NA", "7157"), x = c(1.5, NA)))
  writeLines("set\tabout\tNA\tb", path)
  expect_identical(read_labels(path, gene_set = "set")$gene, c("NA", "b"))
  writeLines("a b 2", path)
  expect_identical(read_networks(path)[[1]], data.frame(gene_a = "a", gene_b = "b", weight = 2))
})

test_that("phenotypes alone give a hit list, and gene sets a ranking each", {
  screen <- simulate_screen(genes = 400, effect_size = 3, seed = 1)
  hits <- screen$truth$gene[screen$truth$label == 1]
  others <- setdiff(screen$truth$gene, hits)
  fit <- prioritise(screen$networks, phenotypes = screen$phenotypes, direction = "high", controls = others[1:50])
  expect_gt(mean(head(fit$hits$gene, 50) %in% hits), 0.95)
  expect_equal(fit$summary$input$controls, 50)

  sets <- list(true = hits[1:150], mixed = c(hits[1:20], others[1:20]))
  expect_equal(prioritise(screen$networks, gene_sets = sets)$sets$learnt == 1, c(TRUE, FALSE))
})
