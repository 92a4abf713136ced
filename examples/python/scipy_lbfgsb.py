"""SciPy's L-BFGS-B. The suite's keys, such as maxcor and gtol, are its options."""

import numpy as np
from scipy.optimize import minimize

import optbench

run = optbench.connect()
# The suite's budget ends a trial, and not SciPy's own limits or its test on the loss.
options = {"maxiter": 2**31 - 1, "maxfun": 2**31 - 1, "ftol": 0, "gtol": 1e-8, **run.params}


def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
    loss, g = run.gradient(w)
    return loss, g.astype(np.float64, copy=False)


start = run.start.astype(np.float64)
result = minimize(objective, start, jac=True, method="L-BFGS-B", callback=run.report, options=options)
run.finish(np.abs(result.jac).max() <= options["gtol"], result.message)
