"""Has a Dask cluster read simulated recordings and extract their features."""

import loadsift as ls
from distributed import Client, LocalCluster

if __name__ == "__main__":
    runs = ls.simulate("rotor", "rotor-runs", runs=1)
    # Even with no dashboard, the scheduler serves HTTP, by default on every interface.
    http = {"dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=http)
    with cluster, Client(cluster) as client:
        print(ls.train(runs, recipe="eemd-bp", evaluate=False, executor=client.get_executor()))
