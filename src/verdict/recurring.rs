//! Where else a failure has happened. Many jobs of a pull request fail alike, so that is worked out
//! once for all of them.

use std::collections::HashMap;
use std::rc::Rc;

use crate::impact::Site;
use crate::incident::likeness::{Nature, nature, outline};
use crate::incident::{self, Hit, Incident, Index};
use crate::model::{Failure, Role, Run};

#[derive(Clone)]
pub struct Recurring<'a> {
    pub hits: Rc<[Hit<'a>]>,
    pub incidents: Rc<[Incident<'a>]>,
}

/// By a failure's name: its outline, and what was found for that.
#[derive(Default)]
pub struct Recurrences<'a>(HashMap<&'a str, (Failure, Recurring<'a>)>);

impl<'a> Recurrences<'a> {
    /// For the failure that `run` had at `site`.
    pub fn of(&mut self, index: &Index<'a>, run: &Run, site: &Site<'a>) -> Recurring<'a> {
        let (failure, outline) = (site.failure, outline(site.failure));
        let is_rule = run.role == Role::Rule;
        // Whether it is machine trouble depends on the job, and on more than the outline.
        let can_be_shared = !is_rule && nature(failure) != Nature::MayBeMachine;
        let known = self.0.get(&*failure.name).filter(|(theirs, _)| *theirs == outline);
        if let Some((_, known)) = known.filter(|_| can_be_shared) {
            return known.clone();
        }
        let mut hits = index.hits(failure);
        // That others once broke a rule says nothing of this pull request.
        hits.retain(|hit| !is_rule || hit.run.id == run.id);
        let incidents = incident::incidents(index, site, &hits).into();
        let found = Recurring { hits: hits.into(), incidents };
        if can_be_shared {
            self.0.insert(&failure.name, (outline, found.clone()));
        }
        found
    }
}
