//! Ranking and selection: the fully sequential indifference-zone procedure of Kim and Nelson.
//!
//! Two scenarios are compared by the mean of their paired differences, which must leave a band around
//! zero that narrows as replications are added. A constraint is judged in the same way, by the
//! difference from its limit. Only a scenario that is known to be feasible can put another out.
//! The chance of error is divided among the decisions (Bonferroni), so random numbers may be shared.

use statechart_runtime::experiment_support::Rows;

use super::estimate::{Estimator, mean, replications_for_skew, student};
use super::pooled::Pooled;
use super::replication::{Finished, Measured};
use super::search::{Constraint, Objective, Search};
use super::{Best, Settings, Verdict};

/// The first round gives the variances. With fewer replications the bands would be very wide.
const FIRST_ROUND: u64 = 20;
/// The procedure is slow to drop a hopeless scenario whose variance is large beside the indifference.
/// So this share of the risk goes to a plain t-test in each round, of which there are fewer than this.
const RISK_OF_T_TESTS: f64 = 0.1;
const MOST_ROUNDS: f64 = 200.0;
/// Every pair of scenarios is compared.
const MOST_SCENARIOS: usize = 2_000;

pub(super) struct Selection<'a> {
    search: &'a Search,
    objective: &'a Objective,
    names: &'a [String],
    confidence: f64,
    bands: Bands,
    /// How many replications the contenders have in the next round. `None` once they have had all.
    round: Option<u64>,
    entrants: Vec<Entrant>,
}

/// What is known of one scenario.
#[derive(Clone)]
struct Entrant {
    verdict: Verdict,
    /// For each constraint.
    is_met: Vec<bool>,
    /// For each scenario, whether it has been found to be the better of the two.
    is_beaten_by: Vec<bool>,
}

struct Bands {
    first_round: u64,
    /// The procedure's h².
    scale: f64,
    /// The chance that one decision is wrong.
    risk: f64,
    /// That of the present round's t-tests.
    critical_value: f64,
}

/// A statistic's values in one scenario, by replication.
struct Sample {
    values: Vec<f64>,
    mean: f64,
    variance: f64,
    /// Whether every value is 0 or 1.
    is_event: bool,
    /// How far the mean may be off, however many values there are.
    error: f64,
}

impl<'a> Selection<'a> {
    pub fn new(search: &'a Search, settings: &'a Settings) -> Result<Self, String> {
        let (names, constraints) = (&settings.scenarios, search.constraints.len());
        if names.len() > MOST_SCENARIOS {
            return Err(format!(
                "a search takes {MOST_SCENARIOS} scenarios at most, not {}",
                names.len()
            ));
        }
        let Some(objective) = &search.objective else { unreachable!("the settings are checked") };
        let first_round = settings.replications.max(FIRST_ROUND).min(search.max_replications);
        // The best must pass each constraint, and every other must lose one decision.
        let risk = (1.0 - settings.confidence) / (names.len() - 1 + constraints).max(1) as f64;
        let entrant = Entrant {
            verdict: Verdict::Contender,
            is_met: vec![false; constraints],
            is_beaten_by: vec![false; names.len()],
        };
        let (bands, entrants) = (Bands::new(first_round, risk), vec![entrant; names.len()]);
        let confidence = settings.confidence;
        Ok(Self { search, objective, names, confidence, bands, round: Some(first_round), entrants })
    }

    /// The positions of the contenders, and how many replications each is to have by the round's end.
    pub fn next_round(&self) -> Option<(Vec<usize>, u64)> {
        let contenders = self.contenders();
        (!contenders.is_empty()).then_some((contenders, self.round?))
    }

    fn contenders(&self) -> Vec<usize> {
        let positions = 0..self.entrants.len();
        positions.filter(|&one| self.entrants[one].verdict == Verdict::Contender).collect()
    }

    /// Ends a round. `finished` is in order, and may go beyond the round, which changes nothing.
    pub fn judge(&mut self, finished: &[Finished]) -> Result<(), String> {
        let Some((contenders, count)) = self.next_round() else { return Ok(()) };
        let mut outcomes = vec![Vec::new(); self.entrants.len()];
        for one in finished.iter().take_while(|one| one.job.replication < count) {
            outcomes[one.job.scenario].push(one.outcome.as_ref().ok());
        }
        let mut observed = Vec::new();
        for &one in &contenders {
            match self.observe(&outcomes[one]) {
                Ok(samples) => observed.push((one, samples)),
                Err(verdict) => self.entrants[one].verdict = verdict,
            }
        }
        if observed.len() < contenders.len() {
            self.begin_again();
            return self.check_names(finished);
        }
        self.bands.begin_round(count);
        observed.retain(|(one, samples)| self.check_constraints(*one, &samples[1..]));
        self.compare(observed.iter().map(|(one, samples)| (*one, &samples[0])).collect());
        if let [last] = self.contenders()[..]
            && self.entrants[last].is_feasible()
        {
            self.entrants[last].verdict = Verdict::Chosen;
        }
        let most = self.search.max_replications;
        self.round = (count < most).then(|| most.min(count + count.div_ceil(10)));
        Ok(())
    }

    /// The samples of the search's statistics, or why the scenario cannot be judged.
    fn observe(&self, outcomes: &[Option<&Measured>]) -> Result<Vec<Sample>, Verdict> {
        let ends = outcomes.iter().map(|outcome| Some(&outcome.as_ref()?.end));
        let rows = Rows::new(ends.collect::<Option<Vec<_>>>().ok_or(Verdict::Failed)?);
        let outline = rows.union();
        let samples = self.search.statistics().map(|wanted| {
            let mut sample = None;
            outline.map(&mut |name, slot| {
                if name.to_string() == wanted {
                    let pooled =
                        Pooled::of(&rows, name, slot, &mut Estimator::new(self.confidence));
                    let (values, error) = pooled
                        .map_or_else(|| (rows.values(name), 0.0), |one| (one.values, one.error));
                    sample = values
                        .into_iter()
                        .collect::<Option<_>>()
                        .map(|all| Sample::new(all, error));
                }
            });
            sample.ok_or_else(|| Verdict::Lacks(wanted.into()))
        });
        samples.collect()
    }

    /// A scenario that cannot be judged may have put others out, so all is decided anew without it.
    /// The replications that have run are used again.
    fn begin_again(&mut self) {
        self.round = Some(self.bands.first_round);
        for entrant in &mut self.entrants {
            if matches!(entrant.verdict, Verdict::BeatenBy(_) | Verdict::Breaks(_)) {
                entrant.verdict = Verdict::Contender;
            }
            entrant.is_met.fill(false);
            entrant.is_beaten_by.fill(false);
        }
    }

    /// Refuses a statistic that no replication has, since that is a slip and not a finding.
    fn check_names(&self, finished: &[Finished]) -> Result<(), String> {
        let ends = finished.iter().map(|one| Some(&one.outcome.as_ref().ok()?.end));
        let Some(ends) = ends.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let names: Vec<_> = Rows::new(ends).union().iter().map(|(name, _)| name).collect();
        match self.search.statistics().find(|wanted| !names.iter().any(|name| name == wanted)) {
            Some(unknown) => Err(format!(
                "no scenario has a statistic `{unknown}` to search by; there are:\n  {}",
                names.join("\n  ")
            )),
            None => Ok(()),
        }
    }

    /// Says whether the scenario is still a contender.
    fn check_constraints(&mut self, scenario: usize, samples: &[Sample]) -> bool {
        let Entrant { verdict, is_met, .. } = &mut self.entrants[scenario];
        let constraints = self.search.constraints.iter().zip(samples).zip(is_met);
        for ((constraint, sample), is_met) in constraints.filter(|(_, is_met)| !**is_met) {
            let excess = constraint.direction.orient(sample.mean - constraint.limit);
            let Constraint { limit, tolerance, .. } = *constraint;
            let least = sample.least_variance(0.5_f64.clamp(limit - tolerance, limit + tolerance));
            let band = self.bands.half_width(&sample.values, least, tolerance - sample.error);
            *is_met = excess <= -band;
            if excess > band {
                *verdict = Verdict::Breaks(constraint.statistic.clone());
                return false;
            }
        }
        true
    }

    /// Decides the pairs that can be decided, and puts out those that a feasible scenario beats.
    fn compare(&mut self, mut samples: Vec<(usize, &Sample)>) {
        let Objective { direction, within, .. } = *self.objective;
        // The best comes first, and of equals the one that was added first.
        samples.sort_by(|a, b| direction.orient(a.1.mean).total_cmp(&direction.orient(b.1.mean)));
        let mut differences = Vec::new();
        for (rank, &(worse, sample)) in samples.iter().enumerate() {
            for &(better, other) in &samples[..rank] {
                if self.entrants[worse].is_beaten_by[better]
                    || self.entrants[better].is_beaten_by[worse]
                {
                    continue;
                }
                differences.clear();
                differences.extend(sample.values.iter().zip(&other.values).map(|(a, b)| a - b));
                let [own, others] = [sample, other].map(|one| one.least_variance(within.min(0.5)));
                let band = self.bands.half_width(
                    &differences,
                    own.max(others),
                    within - sample.error - other.error,
                );
                self.entrants[worse].is_beaten_by[better] =
                    (sample.mean - other.mean).abs() >= band;
            }
        }
        for &(one, _) in samples.iter().rev() {
            let beats = |&other: &usize| {
                let rival = &self.entrants[other];
                rival.verdict == Verdict::Contender
                    && rival.is_feasible()
                    && self.entrants[one].is_beaten_by[other]
            };
            if let Some(winner) = samples.iter().map(|sample| sample.0).find(beats) {
                self.entrants[one].verdict = Verdict::BeatenBy(self.names[winner].clone());
            }
        }
    }

    pub fn conclude(self) -> (Best, Vec<Verdict>) {
        let verdicts: Vec<_> = self.entrants.into_iter().map(|entrant| entrant.verdict).collect();
        let best = match verdicts.iter().position(|verdict| *verdict == Verdict::Chosen) {
            Some(chosen) => Best::Scenario(self.names[chosen].clone()),
            None if verdicts.iter().all(|one| matches!(one, Verdict::Breaks(_))) => {
                Best::NoneFeasible
            }
            None => Best::Undecided,
        };
        (best, verdicts)
    }
}

impl Entrant {
    fn is_feasible(&self) -> bool {
        !self.is_met.contains(&false)
    }
}

impl Bands {
    fn new(first_round: u64, risk: f64) -> Self {
        let (degrees, own_risk) = ((first_round - 1) as f64, risk * (1.0 - RISK_OF_T_TESTS));
        let scale = degrees * ((2.0 * own_risk).powf(-2.0 / degrees) - 1.0);
        Self { first_round, scale, risk, critical_value: f64::INFINITY }
    }

    fn begin_round(&mut self, replications: u64) {
        let risk = self.risk * RISK_OF_T_TESTS / MOST_ROUNDS;
        self.critical_value = student(1.0 - 2.0 * risk, (replications - 1) as f64);
    }

    /// How far from zero the mean of these differences must be for its sign to count as known.
    fn half_width(&self, differences: &[f64], least_variance: f64, indifference: f64) -> f64 {
        // The procedure takes the first round's variance. Skewed values that have been lucky have too
        // low a variance as well as too low a mean, so a cautious one is used if it is larger.
        let first = variance(&differences[..self.first_round as usize]);
        let variance = first.max(cautious_variance(differences)).max(least_variance);
        let count = differences.len() as f64;
        if indifference <= 0.0 {
            // A sketch's error has used it up, so only a difference beyond that error can be told.
            return self.critical_value * (variance / count).sqrt() - indifference;
        }
        let sequential = self.scale * variance / (2.0 * indifference * count) - indifference / 2.0;
        let of_t_test = self.critical_value * (variance / count).sqrt() - indifference / 2.0;
        // Until their tail has shown itself, skewed values must pass the far stricter test.
        let is_skewed =
            replications_for_skew(differences.iter().copied()).is_some_and(|needed| needed > count);
        if is_skewed { of_t_test } else { sequential.min(of_t_test) }.max(0.0)
    }
}

impl Sample {
    fn new(values: Vec<f64>, error: f64) -> Self {
        let is_event = values.iter().all(|&value| value == 0.0 || value == 1.0);
        let (mean, variance) = (mean(values.iter().copied()).unwrap_or(0.0), variance(&values));
        Self { values, mean, variance, is_event, error }
    }

    /// Keeps what has yet to happen from looking impossible. An event is given the variance that it
    /// would have with this chance, and a pair that has never differed that of one that did so once.
    fn least_variance(&self, chance: f64) -> f64 {
        let of_event = if self.is_event { chance * (1.0 - chance) } else { 0.0 };
        of_event.max(self.variance / self.values.len() as f64)
    }
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values.iter().copied()).unwrap_or(0.0);
    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>()
        / (values.len() - 1) as f64
}

/// The variance, and three of its standard errors.
fn cautious_variance(values: &[f64]) -> f64 {
    let mean = mean(values.iter().copied()).unwrap_or(0.0);
    let squares: Vec<_> = values.iter().map(|value| (value - mean) * (value - mean)).collect();
    variance(values) + 3.0 * (variance(&squares) / values.len() as f64).sqrt()
}
