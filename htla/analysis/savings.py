from htla.experiments.saving_run import SavingRun as SavingRun
