# Draws the manual's figure of a study from its table, into docs/figures.
# Usage, from the repository's root: Rscript benches/figures.R screens|hierarchies TABLE

palette <- c("#1d4ed8", "#c2410c", "#15803d", "#7e22ce")

start_figure <- function(name, rows, columns) {
  grDevices::png(file.path("docs", "figures", paste0(name, ".png")), 260 * columns + 60, 200 * rows + 70, res = 110)
  graphics::par(mfrow = c(rows, columns), mar = c(2, 2.6, 1.8, 0.5), oma = c(4, 1.6, 0, 0), las = 1)
  graphics::par(mgp = c(2, 0.6, 0), tcl = -0.3, font.main = 1, cex.main = 1, bty = "l")
}

finish_figure <- function(x_label, y_label, series) {
  graphics::mtext(x_label, 1, 0.3, outer = TRUE, cex = 0.75)
  graphics::mtext(y_label, 2, 0.3, outer = TRUE, cex = 0.75, las = 0)
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4), mar = rep(0, 4), new = TRUE)
  graphics::plot.new()
  marks <- seq_along(series)
  graphics::legend("bottom", series, col = palette[marks], pch = marks, lty = 1, horiz = TRUE, bty = "n")
  invisible(grDevices::dev.off())
}

panel <- function(x, values, title, limits) {
  marks <- seq_len(ncol(values))
  graphics::matplot(x, values, "o", lty = 1, pch = marks, col = palette, ylim = limits, main = title, ylab = "")
}

screens <- function(study) {
  methods <- c("crossfit", "em", "phenotype")
  start_figure("screens", 4, 4)
  for (cell in split(study, study[c("noisy", "labelled")])) {
    title <- sprintf("%g%% labelled, %d noisy", 100 * cell$labelled[1], cell$noisy[1])
    panel(cell$effect_size, as.matrix(cell[methods]), title, c(0.5, 0.95))
  }
  finish_figure("Phenotype effect size", "AUROC", methods)
}

hierarchies <- function(study) {
  methods <- c("search", "pairwise", "triples", "exhaustive")
  study$method <- factor(study$method, methods)
  study$varied <- ifelse(study$alpha == 0.05, "beta", "alpha")
  start_figure("hierarchies", 3, 4)
  for (cell in split(study, study[c("varied", "genes")])) {
    for (measure in c("precision", "recall")) {
      means <- tapply(cell[[measure]], cell[c("replicates", "method")], mean)
      panel(1:5, means, sprintf("%d genes, high %s: %s", cell$genes[1], cell$varied[1], measure), c(0.3, 1))
    }
  }
  finish_figure("Replicates", "Mean over the high rate, 0.1 to 0.5", methods)
}

arguments <- commandArgs(trailingOnly = TRUE)
list(screens = screens, hierarchies = hierarchies)[[arguments[1]]](utils::read.delim(arguments[2]))
