# Results as pictures.

# The first four are Okabe and Ito's, which the colour-blind can tell apart.
ink <- c(
  blue = "#0072b2", orange = "#d55e00", green = "#009e73", purple = "#cc79a7", pale = "#dbe6fa", line = "#45556c"
)

plot.perturbine_ranking <- function(x, main = NULL, ..., type = c("genes", "hits", "weights"), n = 25) {
  type <- match.arg(type)
  table <- x[[c(genes = "ranking", hits = "hits", weights = "weights")[[type]]]]
  if (is.null(table)) refuse("this result has no ", type, " to draw")
  column <- c(genes = "score", hits = "hit_probability", weights = "weight")[[type]]
  top <- table[rev(utils::head(order(-table[[column]], na.last = NA), n)), ]
  names <- top[[if (type == "weights") "network" else "gene"]]
  old <- make_room(names)
  on.exit(graphics::par(old))
  is_hit <- type == "genes" & (if (is.null(top$hit_probability)) FALSE else top$hit_probability > 0.5) %in% TRUE
  graphics::plot(
    top[[column]], seq_along(names),
    pch = 19, col = ink[1 + is_hit], yaxt = "n", bty = "l", xlab = sub("_", " ", column), ylab = "",
    main = if (is.null(main)) paste("Top", sub("weights", "networks", type)) else main,
    panel.first = graphics::abline(h = seq_along(names), col = ink[["pale"]]), ...
  )
  graphics::mtext(names, 2, 0.5, at = seq_along(names), las = 1, cex = min(1, 20 / length(names)))
  if (any(is_hit)) graphics::legend("bottomright", "likely real phenotype", col = ink[2], pch = 19, bg = "white")
  invisible(x)
}

plot.perturbine_evaluation <- function(x, main = "Cross-validated recovery of known hits", ...) {
  methods <- x$performance$method
  shares <- tapply(x$overlap$share, list(x$overlap$rank, factor(x$overlap$method, methods)), mean)
  graphics::matplot(
    as.numeric(rownames(shares)), shares,
    type = "l", lty = seq_along(methods), lwd = 2, col = ink, las = 1, bty = "l", ylim = c(0, 1.25 * max(shares)),
    xlab = "Top genes", ylab = "Share of the held-out hits", main = main, ...
  )
  labels <- sprintf("%s (AUROC %.2f)", methods, x$performance$auroc)
  graphics::legend("topleft", labels, col = ink, lty = seq_along(methods), lwd = 2, bty = "n", ncol = 2, cex = 0.9)
  invisible(x)
}

plot.perturbine_hierarchy <- function(x, type = c("hierarchy", "effects"), main = NULL, ...) {
  if (match.arg(type) == "hierarchy") draw_hierarchy(x, main) else draw_effects(x, main)
  graphics::title(main, ...)
  invisible(x)
}

# The library's layout is in pixels, for text of 12 pixels, with y running down.
draw_hierarchy <- function(x, main) {
  boxes <- x$layout
  if (is.null(boxes)) refuse("this hierarchy was fitted with no_pictures = TRUE")
  if (nrow(boxes) == 0) refuse("there is no gene with a response to draw")
  old <- graphics::par(mar = c(0.5, 0.5, if (is.null(main)) 0.5 else 3, 0.5))
  on.exit(graphics::par(old))
  sides <- list(x = boxes$x + outer(boxes$width, c(-0.5, 0.5)), y = boxes$y + outer(boxes$height, c(-0.5, 0.5)))
  # A small drawing is not blown up past 50 pixels to the inch.
  span <- function(values, inches) mean(range(values)) + c(-0.5, 0.5) * max(diff(range(values)), 50 * inches)
  graphics::plot.new()
  room <- graphics::par("pin")
  graphics::plot.window(span(c(sides$x, x$routes$x), room[1]), rev(span(sides$y, room[2])), asp = 1)
  size <- 72 * room[1] / diff(graphics::par("usr")[1:2]) * 12 / graphics::par("ps") / graphics::par("cex")

  routes <- split(x$routes, x$routes$row)
  confidence <- if (is.null(x$hierarchy$support)) x$hierarchy$probability else x$hierarchy$support
  for (row in seq_along(routes)) draw_route(routes[[row]], confidence[row], isTRUE(x$hierarchy$sign[row] < 0), size)
  graphics::rect(sides$x[, 1], sides$y[, 1], sides$x[, 2], sides$y[, 2], col = ink[["pale"]], border = ink[["line"]])
  graphics::text(boxes$x, boxes$y, gsub(" / ", "\n", boxes$label, fixed = TRUE), cex = size)
}

draw_route <- function(route, support, represses, size) {
  route <- unique(route)
  last <- nrow(route)
  graphics::lines(route$x, route$y, col = ink[["line"]], lty = if (isTRUE(support < 0.5)) 2 else 1)
  along <- c(route$x[last] - route$x[last - 1], route$y[last] - route$y[last - 1])
  along <- along / sqrt(sum(along^2))
  # The corners of the tip, or of the bar, back along the edge and across it.
  back <- if (represses) c(0, 0, 3, 3) else c(0, 7, 7)
  across <- if (represses) c(-8, 8, 8, -8) else c(0, 3, -3)
  graphics::polygon(
    route$x[last] - back * along[1] + across * along[2],
    route$y[last] - back * along[2] - across * along[1],
    col = ink[["line"]], border = NA
  )
  if (!is.null(support)) {
    gap <- which.max(diff(route$y)) + 0:1
    at <- c(mean(route$x[gap]), mean(route$y[gap]))
    graphics::rect(at[1] - 12, at[2] - 5, at[1] + 12, at[2] + 5, col = "white", border = NA)
    graphics::text(at[1], at[2], sprintf("%.2f", support), cex = 0.75 * size, col = ink[["orange"]])
  }
}

# Genes go from the top of the hierarchy down, and effects by the group that they attach to.
draw_effects <- function(x, main) {
  if (is.null(x$calls)) refuse("only a result of nem() has effects to draw")
  genes <- x$groups$gene
  groups <- unique(x$groups$group)
  attached <- match(x$attachments$group, groups)
  effects <- order(attached, na.last = NA)
  if (length(effects) == 0) refuse("no effect is attached to any gene")
  seen <- matrix(FALSE, nrow(x$attachments), length(genes))
  seen[cbind(x$calls$row, match(x$calls$gene, genes))] <- TRUE
  reaches <- t(as.matrix(x)) + diag(length(genes)) > 0
  expected <- reaches[match(groups, x$groups$group)[attached[effects]], , drop = FALSE]
  cells <- 2 * expected + seen[effects, , drop = FALSE]

  old <- make_room(genes, c(6.5, 4, if (is.null(main)) 2 else 5, 1))
  on.exit(graphics::par(old))
  colours <- c("white", ink[c("orange", "pale", "blue")])
  graphics::image(
    0:nrow(cells), 0:ncol(cells), cells,
    zlim = c(0, 3), col = colours, ylim = c(length(genes), 0), axes = FALSE, xlab = "", ylab = ""
  )
  graphics::axis(2, seq_along(genes) - 0.5, genes, las = 1, tick = FALSE, cex.axis = min(1, 25 / length(genes)))
  graphics::box(col = ink[["line"]])
  # R leaves out the names that would overlap.
  graphics::axis(1, seq_along(effects) - 0.5, x$attachments$effect[effects],
    las = 2, tick = FALSE, line = -0.7, cex.axis = 0.55, gap.axis = 0
  )
  blocks <- rle(attached[effects])
  ends <- cumsum(blocks$lengths)
  graphics::abline(v = ends, col = ink[["line"]], lwd = 0.5)
  titles <- strtrim(groups[blocks$values], 16)
  graphics::axis(3, ends - blocks$lengths / 2, titles, tick = FALSE, line = -0.7, cex.axis = 0.8)
  graphics::title(xlab = sprintf("%d effects, by the group that they attach to", length(effects)), line = 3.8)
  graphics::legend(
    length(effects) / 2, graphics::grconvertY(0, "nfc"), c("seen", "expected, not seen", "seen, not expected"),
    fill = colours[4:2], horiz = TRUE, bty = "n", xjust = 0.5, yjust = 0, xpd = NA, cex = 0.85
  )
}

# Widens the left margin to fit `labels`, and returns the old margins.
make_room <- function(labels, margins = graphics::par("mar")) {
  inches <- min(max(graphics::strwidth(labels, "inches")), graphics::par("fin")[1] / 2)
  graphics::par(mar = replace(margins, 2, inches / graphics::par("csi") + 2))
}
