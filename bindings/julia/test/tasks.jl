using Base.Threads: @spawn

@testset "a task has the modes of the block that spawned it" begin
    entered, checked = Base.Event(), Base.Event()
    other = @spawn no_grad() do
        notify(entered)
        wait(checked)
        Tenon.modes().grad
    end
    wait(entered)
    @test Tenon.modes().grad
    notify(checked)
    @test !fetch(other)

    modes = no_grad(() -> with_device(() -> fetch(@spawn Tenon.modes()), "reference"))
    @test (modes.grad, modes.device) == (false, "reference:0")
    @test fetch(@spawn Tenon.modes()).grad
end

mutable struct Served
    @atomic model::Layer
end

thread_count() = length(readdir("/proc/self/task"))

@testset "64 tasks infer while another trains a copy and swaps it in" begin
    # Each step adds 1 to each of the 4 weights, so a whole model of step n answers 4n.
    linear = Linear(4, 1; bias=false)
    Init.zeros!(linear.weight)
    served, x, steps = Served(Sequential(linear, y -> (yield(); y))), ones(Tensor, 4, 1), 20
    sum(ones(Tensor, 512, 512) * ones(Tensor, 512, 512))  # starts the library's pool
    threads = thread_count()

    readers = map(1:64) do _
        @spawn inference_mode() do
            answers = Float32[]
            while isempty(answers) || last(answers) < 4steps
                push!(answers, item((@atomic served.model)(x)))
            end
            answers, thread_count()
        end
    end
    model = deepcopy(@atomic served.model)
    optimizer = SGD(model; lr=1)
    for _ in 1:steps
        zero_grad!(optimizer)
        backward!(-sum(model(x)))
        step!(optimizer)
        @atomic served.model = deepcopy(model)
    end
    for (answers, count) in fetch.(readers)
        @test issorted(answers) && all(in(0:4:4steps), answers) && count <= threads
    end
end
