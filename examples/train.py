"""Trains the drum paper's method on a simulated rig, saves it, and runs it on files and on a stream."""

import loadsift as ls
import numpy as np

runs = ls.simulate("drum", "drum-runs", runs=5, seconds=1.3)
model = ls.train(runs, target="load", recipe="ceemdan-kpca-svm")
print(model)
model.report("drum.html")
model.save("drum.loadsift")

model = ls.load("drum.loadsift")
new_runs = ls.simulate("drum", "new-runs", runs=1, seconds=3, seed=1)
print(model.verdicts(new_runs))

stream = model.stream(hop="0.3s")
torque = ls.read(next(new_runs.glob("runs/*.csv"))).channels["torque"]
for block in np.array_split(torque, 30):
    for update in stream.push(block):
        if update["changed"]:
            print(f"from sample {update['start']}: {update['state']}")
