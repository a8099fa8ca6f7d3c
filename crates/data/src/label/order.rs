//! The order of the classes, where the user gives one.

use super::target::{Target, Values};
use crate::error::{Cause, Error, Result};
use crate::options::Options;
use loadsift_conventions::names::spelling_key;

impl Target {
    /// Puts the classes in the order that the options give, or else in that of the model that they expect.
    pub(crate) fn ordered(mut self, options: &Options) -> Result<Self> {
        let refuse = |cause| Error::unfit("the order of the classes", cause);
        let Values::Classes { names, labels } = &mut self.values else {
            return if options.order.is_some() { Err(refuse(Cause::OrderOfNumbers(self.name))) } else { Ok(self) };
        };
        let of_model = options.expect.as_ref().map_or(&[][..], |model| model.answers.classes());
        if let Some(order) = &options.order {
            let strangers = names.iter().filter(|name| place_of_class(of_model, name).is_none());
            check(order, &of_model.iter().chain(strangers).cloned().collect::<Vec<_>>()).map_err(refuse)?;
        }
        let order = options.order.as_deref().unwrap_or(of_model);
        let mut sorted: Vec<usize> = (0..names.len()).collect();
        sorted.sort_by_cached_key(|&class| place_of_class(order, &names[class]).unwrap_or(usize::MAX));
        let mut places = vec![0; names.len()];
        sorted.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        labels.iter_mut().for_each(|label| *label = places[*label]);
        *names = sorted.iter().map(|&class| names[class].clone()).collect();
        Ok(self)
    }
}

/// Where `name` stands among `classes`, however either is spelled.
pub fn place_of_class(classes: &[String], name: &str) -> Option<usize> {
    let key = spelling_key(name);
    classes.iter().position(|class| spelling_key(class) == key)
}

/// An order names every class once.
fn check(order: &[String], classes: &[String]) -> Result<(), Cause> {
    let mut is_named = vec![false; classes.len()];
    for name in order {
        let unknown = || Cause::NoSuchClass { name: name.clone(), classes: classes.to_vec() };
        let class = place_of_class(classes, name).ok_or_else(unknown)?;
        if std::mem::replace(&mut is_named[class], true) {
            return Err(Cause::RepeatedClass(classes[class].clone()));
        }
    }
    let missing: Vec<String> =
        classes.iter().zip(is_named).filter(|(_, is_named)| !is_named).map(|(class, _)| class.clone()).collect();
    if missing.is_empty() { Ok(()) } else { Err(Cause::UnorderedClasses(missing)) }
}
