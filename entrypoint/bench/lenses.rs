//! How correlated the errors of lenses are. A vote errs when it rejects a finding of a known
//! defect or keeps a finding on a control. Failed votes and unlabelled findings are left out.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::rate::rounded;
use super::review::Review;

/// For one finding, whether each lens that voted erred.
type Errors<'a> = BTreeMap<&'a str, bool>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Agreement {
    /// Labelled findings on which every lens voted.
    pub findings: usize,
    /// By lens.
    pub errors: BTreeMap<String, usize>,
    pub all_erred: usize,
    pub pairs: Vec<LensPair>,
    /// The number of independent voters that the correlated lenses are worth.
    pub effective_votes: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LensPair {
    pub lenses: [String; 2],
    pub both_erred: usize,
    pub expected_if_independent: f64,
    /// The phi coefficient of their errors. `None` where one always or never erred.
    pub correlation: Option<f64>,
}

pub fn by_profile(reviews: &[Review<'_>]) -> BTreeMap<String, Agreement> {
    let mut profiles: BTreeMap<&str, Vec<Errors<'_>>> = BTreeMap::new();
    for review in reviews {
        for finding in review.proposed().filter(|finding| !finding.votes.is_empty()) {
            let (Some(profile), Some(truth)) = (&finding.profile, review.case.truth(finding))
            else {
                continue;
            };
            let votes = finding.votes.iter();
            let errors = votes.map(|vote| Some((vote.lens.expose(), vote.keep? != truth)));
            if let Some(errors) = errors.collect() {
                profiles.entry(profile.expose()).or_default().push(errors);
            }
        }
    }
    let agreement = |(id, mut findings): (&str, Vec<Errors<'_>>)| {
        // Below `fullPanelAt` only one lens votes, which says nothing about the others.
        let full_panel = findings.iter().map(Errors::len).max();
        findings.retain(|errors| Some(errors.len()) == full_panel);
        (id.to_owned(), Agreement::new(&findings))
    };
    profiles.into_iter().map(agreement).collect()
}

impl Agreement {
    fn new(findings: &[Errors<'_>]) -> Self {
        let lenses: BTreeSet<&str> = findings.iter().flat_map(Errors::keys).copied().collect();
        let lenses = Vec::from_iter(lenses);
        let together = |lenses: &[&str]| {
            let all = |errors: &&Errors<'_>| lenses.iter().all(|id| errors.get(id) == Some(&true));
            findings.iter().filter(all).count()
        };
        let n = findings.len() as f64;
        let mut pairs = Vec::new();
        for (at, &first) in lenses.iter().enumerate() {
            for &second in &lenses[at + 1..] {
                let (a, b) = (together(&[first]) as f64, together(&[second]) as f64);
                let both_erred = together(&[first, second]);
                let scale = (a * (n - a) * b * (n - b)).sqrt();
                let correlation = (n * both_erred as f64 - a * b) / scale;
                pairs.push(LensPair {
                    lenses: [first.into(), second.into()],
                    both_erred,
                    expected_if_independent: rounded(a * b / n),
                    correlation: (scale > 0.0).then(|| rounded(correlation)),
                });
            }
        }
        // Kish's design effect. A negative correlation counts as 0, so a lens is at most one vote.
        let voters = lenses.len() as f64;
        let sum: Option<f64> = pairs.iter().map(|pair| pair.correlation).sum();
        let mean = sum.filter(|_| !pairs.is_empty()).map(|sum| (sum / pairs.len() as f64).max(0.0));
        Self {
            findings: findings.len(),
            errors: lenses.iter().map(|&id| (id.into(), together(&[id]))).collect(),
            all_erred: together(&lenses),
            pairs,
            effective_votes: mean.map(|mean| rounded(voters / (1.0 + (voters - 1.0) * mean))),
        }
    }
}
