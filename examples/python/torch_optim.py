"""Any optimizer of torch.optim. The key method names it, and all others but batch are its own."""

import torch

import optbench

run = optbench.connect()
method, batch = run.params.pop("method"), run.params.pop("batch", 128)
w = torch.from_numpy(run.start)
optimizer = getattr(torch.optim, method)([w], **run.params)


def closure() -> float:
    loss, g = run.gradient(w.numpy(), rows)
    w.grad = torch.from_numpy(g)
    return loss


for rows in run.batches(batch):
    optimizer.step(closure)
    run.report(w.numpy())
