//! Whatever sizes, indices, enum values and numbers arrive, no entry panics.

#![allow(unsafe_code, reason = "this calls the C interface")]

use std::mem::MaybeUninit;
use std::ptr::null;

use perturbine_capi::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn number() -> impl Strategy<Value = f64> {
    let odd = [-1.0, 0.5, 1e-320, 1e300, -1e300, f64::MAX, f64::INFINITY, f64::NAN];
    prop_oneof![40 => select(vec![0.0, 1.0]), 1 => select(odd.to_vec())]
}

fn index() -> impl Strategy<Value = i32> {
    prop_oneof![100 => 0..12, 1 => any::<i32>()]
}

/// Runs an entry that hands out a result. It must not panic, nor succeed with an infinite or missing score.
fn attempt(entry: impl FnOnce(Option<&mut MaybeUninit<*mut ptb_result>>) -> ptb_status) {
    let mut result = MaybeUninit::uninit();
    let status = entry(Some(&mut result));
    // SAFETY: an entry always writes its `out`.
    let result = unsafe { result.assume_init() };
    assert!(status != ptb_status::PtbInternal && (status == ptb_status::PtbOk) != result.is_null());
    for path in [c"ranking/score", c"performance/auroc", c"summary/log_likelihood", c"attachments/probability"] {
        let mut value = MaybeUninit::uninit();
        // SAFETY: the result is live or null, and so is the value.
        unsafe {
            ptb_result_get(result.as_ref(), path.as_ptr(), Some(&mut value), None);
            let numbers =
                value.assume_init().as_ref().map_or(&[][..], |it| std::slice::from_raw_parts(it.numbers, it.length));
            assert!(numbers.iter().all(|x| x.is_finite()), "{path:?}: {numbers:?}");
        }
    }
    // SAFETY: it came from a box, and is not used again.
    ptb_result_free((!result.is_null()).then(|| unsafe { Box::from_raw(result) }));
}

fn options(method: &std::ffi::CStr, numbers: &[(&std::ffi::CStr, f64)]) -> ptb_options {
    let mut options = ptb_options::default();
    // SAFETY: the names end in a NUL.
    unsafe {
        ptb_options_set_text(Some(&mut options), c"method".as_ptr(), method.as_ptr(), None);
        numbers.iter().for_each(|(name, x)| _ = ptb_options_set_number(Some(&mut options), name.as_ptr(), *x, None));
    }
    options
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(300) })]

    #[test]
    fn any_screen_is_ranked_or_refused(
        (format, from, to) in (select(vec![0, 0, 0, 0, 2, 3, -1]), vec(index(), 20), vec(index(), 20)),
        (edge_count, weights, values) in (0..20usize, vec(number(), 20), vec(number(), 24)),
        (labels, columns) in (vec(prop_oneof![100 => -1..2, 1 => any::<i32>()], 12), 0..3usize),
        method in select(vec![c"crossfit", c"em"]),
        tweaks in vec((select(vec![c"sigma", c"tau", c"shape", c"rate", c"epsilon", c"imputations"]), number()), 0..2),
    ) {
        let (from, to, weights) = (from.as_ptr(), to.as_ptr(), weights.as_ptr());
        let edges = ptb_edges { format, name: null(), gene_count: 12, genes: null(), edge_count, from, to, weights };
        let matrix = ptb_matrix { rows: 12, columns, values: values.as_ptr(), row_names: null(), column_names: null() };
        let mut inputs = ptb_inputs::default();
        // SAFETY: every array is as long as its sizes say.
        unsafe {
            let statuses = [
                ptb_inputs_add_network(Some(&mut inputs), Some(&edges), None),
                ptb_inputs_set_labels(Some(&mut inputs), null(), labels.as_ptr(), 12, None),
                ptb_inputs_set_phenotypes(Some(&mut inputs), Some(&matrix), None),
            ];
            prop_assert!(!statuses.contains(&ptb_status::PtbInternal));
            attempt(|out| ptb_hierarchy(Some(&edges), out, None));
            attempt(|out| ptb_thin(Some(&edges), columns, out, None));
            attempt(|out| ptb_correlate(Some(&ptb_matrix { rows: 6, columns: 2 * columns, ..matrix }), None, out, None));
        }
        attempt(|out| ptb_prioritise(Some(&inputs), Some(&options(method, &tweaks)), out, None));
        attempt(|out| ptb_evaluate(Some(&inputs), None, out, None));
    }

    #[test]
    fn any_matrix_gives_a_hierarchy_or_is_refused(
        (rows, columns, values) in (0..6usize, 0..9usize, vec(number(), 48)),
        data in select(vec![c"binary", c"log-odds", c"p-values"]),
        method in select(vec![c"search", c"pairwise", c"triples"]),
        rates in select(vec![None, None, Some((0.1, 0.2)), Some((1e-320, 1e-320)), Some((0.5, 0.5))]),
    ) {
        let matrix = ptb_matrix { rows, columns, values: values.as_ptr(), row_names: null(), column_names: null() };
        let (mut reading, mut effects) = (ptb_options::default(), MaybeUninit::uninit());
        let rates = rates.map(|(alpha, beta)| vec![(c"alpha", alpha), (c"beta", beta)]).unwrap_or_default();
        // SAFETY: the array is long enough, and the effects come from a box.
        unsafe {
            ptb_options_set_text(Some(&mut reading), c"data".as_ptr(), data.as_ptr(), None);
            let status = ptb_effects_from_matrix(Some(&matrix), Some(&reading), Some(&mut effects), None);
            let effects = effects.assume_init();
            prop_assert_ne!(status, ptb_status::PtbInternal);
            attempt(|out| ptb_discretise(Some(&matrix), None, out, None));
            attempt(|out| ptb_nem(effects.as_ref(), Some(&options(method, &rates)), out, None));
            ptb_effects_free((!effects.is_null()).then(|| Box::from_raw(effects)));
        }
    }
}
