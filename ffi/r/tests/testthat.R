library(testthat)
library(perturbine)

test_check("perturbine")
