//! The interface that the experiments are leaving.
#![allow(missing_docs)]

use std::cell::RefCell;
use std::marker::PhantomData;

use anyhow::Result;
use rflab_core::random::Stream;
use rflab_core::statistics::Estimate;
use rflab_figures::Figure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::{Accuracy, Experiment, Profile, Sheet, Table, TableBuilder, Verdict, significant};
use crate::{Role, lab::CaptionedFigure};

pub struct Lab<'a>(RefCell<&'a mut crate::Lab>);

pub fn adapt<S>(run: fn(&S, &Lab) -> Result<Findings>, settings: &S, lab: &mut crate::Lab) -> Result<()> {
    lab.findings = run(settings, &Lab(RefCell::new(lab)))?.0;
    lab.findings.claims.iter_mut().for_each(|claim| claim.tests.clone_from(&lab.statement));
    Ok(())
}

impl Lab<'_> {
    pub fn profile(&self) -> Profile {
        self.0.borrow().profile
    }
    pub fn trials<C: Serialize + Sync, R: Serialize>(
        &self,
        batch: &str,
        cases: &[C],
        seeds: usize,
        trial: impl Fn(&C, &mut Stream) -> Result<R> + Sync,
    ) -> Trials<R> {
        let keys: Vec<String> = cases.iter().map(|case| serde_json::to_string(case).unwrap()).collect();
        let erased =
            |case: usize, stream: &mut Stream| Ok(serde_json::to_value(trial(&cases[case], stream)?)?);
        Trials(self.0.borrow_mut().runner.run(batch, &keys, seeds, &erased), seeds, PhantomData)
    }
    pub fn each<C: Serialize + Sync, R: Serialize>(
        &self,
        batch: &str,
        cases: &[C],
        work: impl Fn(&C) -> Result<R> + Sync,
    ) -> Trials<R> {
        self.trials(batch, cases, 1, |case, _| work(case))
    }
}

pub struct Trials<R>(Result<Option<Vec<Value>>>, usize, PhantomData<R>);

impl<R: DeserializeOwned> Trials<R> {
    pub fn records(self) -> Result<Vec<Vec<R>>> {
        let seeds = self.1;
        let mut records = self.flat()?.into_iter();
        Ok((0..records.len() / seeds).map(|_| records.by_ref().take(seeds).collect()).collect())
    }
    pub fn flat(self) -> Result<Vec<R>> {
        let values = self.0?.unwrap_or_else(|| crate::trials::leave_shard());
        Ok(values.into_iter().map(serde_json::from_value).collect::<Result<_, _>>()?)
    }
}

#[derive(Clone)]
pub struct Claim(crate::Claim);

macro_rules! forward {
    ($($m:ident: $r:ident),*; $($s:ident($($a:ident: $t:ty),*)),*) => {
        impl Claim {
            $(pub fn $m(name: impl Into<String>, statement: impl Into<String>, measured: Estimate) -> Self {
                Self(crate::Claim::new(Role::$r, name, statement, measured))
            })*
            $(pub fn $s(mut self, $($a: $t),*) -> Self {
                self.0.$s($($a),*);
                self
            })*
        }
    };
}
forward!(paper: Paper, hypothesis: Hypothesis, corrected: Corrected, sharper: Sharper, control: Control;
    predicted(x: f64), at_least(x: f64), at_most(x: f64), between(x: f64, y: f64), near(x: f64, y: f64), expecting(x: Verdict));

#[derive(Default)]
pub struct Findings(crate::lab::Findings);

impl Findings {
    pub fn new() -> Self {
        Self::default()
    }
    pub fn table(mut self, table: impl Into<Table>) -> Self {
        self.0.tables.push(table.into());
        self
    }
    pub fn figure(self, caption: impl Into<String>, figure: Figure) -> Self {
        self.further_figure("", caption, figure)
    }
    pub fn further_figure(mut self, suffix: &str, caption: impl Into<String>, figure: Figure) -> Self {
        let suffix = if suffix.is_empty() { String::new() } else { format!("-{suffix}") };
        self.0.figures.push(CaptionedFigure { suffix, caption: caption.into(), figure });
        self
    }
    pub fn claim(self, claim: Claim) -> Self {
        self.claims([claim])
    }
    pub fn claims(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        self.0.claims.extend(claims.into_iter().map(|claim| claim.0));
        self
    }
    pub fn remark(mut self, sentence: impl Into<String>) -> Self {
        self.0.sentences.remarks.push(sentence.into());
        self
    }
    pub fn headline(mut self, sentence: impl Into<String>) -> Self {
        self.0.sentences.headlines.push(sentence.into());
        self
    }
}
