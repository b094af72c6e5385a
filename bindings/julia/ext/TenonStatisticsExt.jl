module TenonStatisticsExt

import Statistics
using Tenon: Ops, Tensor, reduction

Statistics.mean(t::Tensor; dims=:) = reduction(Ops.mean, t, dims)
Statistics.var(t::Tensor; dims=:, corrected=true) =
    reduction(Ops.var, t, dims; correction=corrected)
Statistics.std(t::Tensor; dims=:, corrected=true) =
    reduction(Ops.std, t, dims; correction=corrected)

end
