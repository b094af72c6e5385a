# Takes turns as `tenon-bench --turns` does in C: for each number on its input it trains the named
# workload for that many steps, and prints the seconds that they took.

using Tenon

include("../examples/gpt.jl")

tiny() =
    Sequential(Linear(12, 24), ReLU(), Linear(24, 4)), randn(Tensor, 12, 32), rand(Tensor, 1:4, 32)
gpt() = GPT(; vocab=65, length=128), rand(Tensor, 1:65, 128, 16), rand(Tensor, 1:65, 2048)

const WORKLOADS = Dict("tiny" => tiny, "gpt" => gpt)

function train(steps, model, optimizer, inputs, targets)
    for _ in 1:steps
        scope() do
            zero_grad!(optimizer)
            loss = cross_entropy(model(inputs), targets)
            backward!(loss)
            step!(optimizer)
            item(loss)
        end
    end
end

function take_turns(model, inputs, targets)
    optimizer = AdamW(model)
    for line in eachline(stdin)
        println(@elapsed train(parse(Int, line), model, optimizer, inputs, targets))
    end
end

length(ARGS) == 1 && haskey(WORKLOADS, ARGS[1]) || error("name one workload: tiny or gpt")
manual_seed!(0)
take_turns(WORKLOADS[ARGS[1]]()...)
