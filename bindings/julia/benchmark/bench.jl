# The time of one training step of each workload that is named, taken as tenon-bench takes C's.

using Printf
using Tenon

include("../examples/gpt.jl")

tiny() =
    Sequential(Linear(12, 24), ReLU(), Linear(24, 4)), randn(Tensor, 12, 32), rand(Tensor, 1:4, 32)
gpt() = GPT(; vocab=65, length=128), rand(Tensor, 1:65, 128, 16), rand(Tensor, 1:65, 2048)

const WORKLOADS = Dict("tiny" => tiny, "gpt" => gpt)
const WARM_UP_STEPS, FEWEST_STEPS, SECONDS = 2, 5, 2

function timed_step(model, optimizer, inputs, targets)
    return @elapsed scope() do
        zero_grad!(optimizer)
        loss = cross_entropy(model(inputs), targets)
        backward!(loss)
        step!(optimizer)
        item(loss)
    end
end

function measure(name, model, inputs, targets)
    job = (model, AdamW(model), inputs, targets)
    first = timed_step(job...)
    foreach(_ -> timed_step(job...), 1:WARM_UP_STEPS)
    times, total = Float64[], 0.0
    while total < SECONDS || length(times) < FEWEST_STEPS
        total += last(push!(times, timed_step(job...)))
    end
    sort!(times)
    median = (times[(end+1)÷2] + times[end÷2+1]) / 2
    @printf("{\"workload\": \"%s\", \"step_ms\": %.4f, \"first_step_s\": %.3f}\n",
            name, 1000median, first)
end

function main(names)
    for name in setdiff(names, keys(WORKLOADS))
        println(stderr, "there is no workload '$name'; there are tiny and gpt")
        return 2
    end
    for name in (isempty(names) ? ["tiny", "gpt"] : names)
        manual_seed!(0)
        measure(name, WORKLOADS[name]()...)
    end
    return 0
end

exit(main(ARGS))
