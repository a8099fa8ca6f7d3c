//! Quadratics, and the ranges where limits on them hold.

use loadsift_learn::bands::{Limit, Quadratic, Span, spans_within_all};

use crate::tables::assert_close;

/// The drum paper's equations 3 and 4.
const BREAKAGE: Quadratic = Quadratic { a: 0.03378, b: -0.08051, c: 0.06835 };
const LOSS: Quadratic = Quadratic { a: 0.04762, b: -0.11905, c: 0.14004 };
const TRIED: Span = Span { low: 0.0, high: 3.0 };

fn ends(limits: &[(Quadratic, Limit)]) -> Vec<f64> {
    spans_within_all(limits, TRIED).iter().flat_map(|span| [span.low, span.high]).collect()
}

#[test]
fn gives_the_drum_papers_band() {
    let limits = [(BREAKAGE, Limit::AtMost(0.03)), (LOSS, Limit::AtMost(0.08))];
    assert_close(&ends(&limits[..1]), &[0.658, 1.725], 5e-4);
    assert_close(&ends(&limits), &[0.701, 1.725], 5e-4);
}

#[test]
fn a_limit_may_hold_nowhere_everywhere_or_in_two_parts() {
    assert!(ends(&[(BREAKAGE, Limit::AtMost(0.01))]).is_empty());
    assert_eq!(ends(&[(BREAKAGE, Limit::AtLeast(0.01))]), [0.0, 3.0]);
    assert_close(&ends(&[(BREAKAGE, Limit::AtLeast(0.03))]), &[0.0, 0.658, 1.725, 3.0], 5e-4);
    for a in [0.0, 1e-18, -1e-18] {
        assert_eq!(ends(&[(Quadratic { a, b: 2.0, c: 1.0 }, Limit::AtMost(5.0))]), [0.0, 2.0]);
    }
}

#[test]
fn fits_by_least_squares() {
    // The bumps are orthogonal to 1, x and x², so the curve comes back and they are the residuals.
    let x = [1000.0, 1001.0, 1002.0, 1003.0, 1004.0];
    let y: Vec<f64> =
        [4.0, 1.0, 0.0, 1.0, 4.0].iter().zip([-1.0, 2.0, 0.0, -2.0, 1.0]).map(|(y, bump)| y + bump).collect();
    let fit = Quadratic::fit(&x, &y).unwrap();
    assert_close(&[fit.curve.a, fit.curve.b, fit.r_squared], &[1.0, -2004.0, 14.0 / 24.0], 1e-10);
    let span = Span { low: 1000.0, high: 1005.0 };
    assert_eq!(fit.curve.best_point(Limit::AtMost(0.0), span), (1002.0, 0.0));
    assert_eq!(fit.curve.best_point(Limit::AtLeast(0.0), span), (1005.0, 9.0));

    let uneven = [0.2, 0.3, 0.3, 1.0, 2.5];
    let Quadratic { a, b, c } = Quadratic::fit(&uneven, &uneven.map(|x| LOSS.at(x))).unwrap().curve;
    assert_close(&[a, b, c], &[LOSS.a, LOSS.b, LOSS.c], 1e-14);
    assert!(Quadratic::fit(&[1.0, 2.0, 2.0], &[0.0; 3]).unwrap_err().to_string().contains("there are 2"));
}
