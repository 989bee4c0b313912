//! `em` against the paper's equations, iterated as they are written on dense matrices.

use approx::assert_relative_eq;
use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef};
use perturbine_linalg::Adjacency;
use perturbine_netprior::{Error, Method, Options, Ranking, Screen, prioritise};
use perturbine_runtime::Runtime;

const GENES: usize = 30;
const LABELLED: usize = 8;

/// Genes 27 and 28 form a component with no label, and gene 29 is isolated.
fn networks() -> [Adjacency; 2] {
    let ring = (0..27).map(|gene| (gene, (gene + 2) % 27, 1.0 + (gene % 3) as f64)).chain([(27, 28, 1.0)]);
    let chords = (0..20).map(|gene| (gene, (gene * 7 + 3) % 27, 0.5));
    [Adjacency::from_edges(GENES, ring).unwrap(), Adjacency::from_edges(GENES, chords).unwrap()]
}

fn labels() -> Vec<Option<bool>> {
    (0..GENES).map(|gene| (gene < LABELLED).then_some(gene % 2 == 0)).collect()
}

fn phenotypes() -> Mat<f64> {
    Mat::from_fn(GENES, 2, |gene, column| ((gene * (5 + column)) as f64).sin() + if gene % 2 == 0 { 0.5 } else { -0.5 })
}

fn fit(labels: &[Option<bool>], phenotypes: MatRef<f64>, change: impl Fn(&mut Options)) -> Result<Ranking, Error> {
    let mut options = Options::default();
    (options.method, options.tolerance) = (Method::Em, 1e-9);
    change(&mut options);
    prioritise(
        &Screen::from_matrices(&networks(), labels, phenotypes, &Runtime::default())?,
        &options,
        &Runtime::default(),
    )
}

fn plain_iteration() -> (Mat<f64>, [f64; 2]) {
    let laplacians = networks().map(|network| {
        let a = Mat::from_fn(GENES, GENES, |i, j| *network.matrix().get(i, j).unwrap_or(&0.0));
        Mat::from_fn(GENES, GENES, |i, j| (if i == j { a.row(i).sum() } else { -a[(i, j)] }) / a.norm_l2())
    });
    let (l, u, x) = (LABELLED, GENES - LABELLED, phenotypes());
    let (x_l, y) = (x.subrows(0, l), Mat::from_fn(l, 1, |gene, _| if gene % 2 == 0 { 1.0 } else { -1.0 }));
    let eye = |size| Mat::<f64>::identity(size, size);
    let (mut weights, mut beta, mut r) = ([1.0; 2], Mat::zeros(2, 1), Mat::zeros(GENES, 1));
    for _ in 0..3000 {
        let q = &laplacians[0] * weights[0] + &laplacians[1] * weights[1] + eye(GENES) * 1e-10;
        let q_ll = q.submatrix(0, 0, l, l);
        let r_l = (q_ll + eye(l) / 0.1).partial_piv_lu().solve(q_ll * (&y - x_l * &beta));
        let r_u = -q.submatrix(l, l, u, u).partial_piv_lu().solve(q.submatrix(l, 0, u, l) * &r_l);
        r = faer::concat![[r_l], [r_u]];
        weights = [0, 1].map(|k| (0.01 + 15.0 - 1.0) / (0.01 + 0.5 * (r.transpose() * &laplacians[k] * &r)[(0, 0)]));
        beta =
            (x_l.transpose() * x_l / 0.1 + eye(2) / 100.0).partial_piv_lu().solve(x_l.transpose() * (&y - &r_l) / 0.1);
    }
    (r + x * beta, weights)
}

#[test]
fn reaches_the_fixed_point_of_the_plain_iteration() {
    let (ranking, (scores, weights)) = (fit(&labels(), phenotypes().as_ref(), |_| {}).unwrap(), plain_iteration());
    assert!(ranking.converged && ranking.genes.len() == GENES - LABELLED);
    // A hundred times the fit's tolerance.
    for gene in &ranking.genes {
        assert_relative_eq!(gene.score, scores[(gene.gene.parse().unwrap(), 0)], epsilon = 1e-7);
    }
    (0..2).for_each(|k| assert_relative_eq!(ranking.weights[k].weight, weights[k], max_relative = 1e-7));
}

#[test]
fn a_missing_value_becomes_its_columns_mean_unless_it_is_drawn() {
    let (mut gappy, mut filled) = (phenotypes(), phenotypes());
    gappy[(3, 0)] = f64::NAN;
    filled[(3, 0)] = (0..GENES).filter(|&gene| gene != 3).map(|gene| gappy[(gene, 0)]).sum::<f64>() / 29.0;
    let genes = |x: &Mat<f64>, draws| {
        let ranking = fit(&labels(), x.as_ref(), |options| options.imputations = draws).unwrap();
        Vec::from_iter(ranking.genes.iter().map(|gene| (gene.index, gene.score)))
    };
    assert_eq!(genes(&gappy, 0), genes(&filled, 0));
    assert_ne!(genes(&gappy, 10), genes(&filled, 10));
}

#[test]
fn running_out_of_rounds_is_reported() {
    let ranking = fit(&labels(), Mat::zeros(GENES, 0).as_ref(), |options| options.max_iterations = 1).unwrap();
    assert!(!ranking.converged && ranking.notes[0].contains("did not converge"));
}

#[test]
fn a_single_class_is_refused() {
    let positives: Vec<_> = labels().into_iter().map(|label| label.filter(|&hit| hit)).collect();
    assert!(matches!(
        fit(&positives, phenotypes().as_ref(), |_| {}),
        Err(Error::OneClass { positives: 4, negatives: 0 })
    ));
}
