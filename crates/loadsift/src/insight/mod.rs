//! What a report shows of the data and the model.
