//! Trains the drum paper's method on a simulated rig, saves it, and runs it on a recording and on a stream.

use loadsift::live::Stream;
use loadsift::simulate::{self, Drum};
use loadsift::{Dataset, Model, Recipe, Silent, Trainer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    simulate::write(&simulate::drum(&Drum { runs: 5, seconds: 1.3 }, 0)?, folder.path())?;

    let runs = Dataset::labelled(folder.path(), &Default::default())?;
    let training = Trainer::new(&runs, Default::default(), &Silent).train(&Recipe::find("ceemdan-kpca-svm")?)?;
    if let Some(evaluation) = &training.evaluation {
        println!("{} on held-out runs, against {} for guessing", evaluation.recordings, evaluation.baseline);
    }
    let path = folder.path().join("drum.loadsift");
    training.model.save(&path)?;

    let model = Model::load(&path)?;
    let rig = simulate::drum(&Drum { runs: 1, seconds: 3.0 }, 1)?;
    for run in &rig.runs {
        let verdict = model.predict_samples(&[&run.samples], rig.sample_rate)?.verdict;
        println!("{} was taken for {}", run.target, verdict.prediction);
    }

    let mut stream = Stream::new(model, &Default::default())?;
    for block in rig.runs.iter().flat_map(|run| run.samples.chunks(100)) {
        for update in stream.push(&[block])?.iter().filter(|update| update.changed) {
            println!("from sample {}: {}", update.start, update.state);
        }
    }
    Ok(())
}
