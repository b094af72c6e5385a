function descend!(optimizer, p)
    zero_grad!(optimizer)
    backward!(sum(p .^ 2))
    step!(optimizer)
end

@testset "optimizers" begin
    p, q = Tensor([1.0]; requires_grad=true), Tensor([1.0]; requires_grad=true)
    optimizer = SGD([p]; lr=0.1, momentum=0.5)
    descend!(optimizer, p)
    descend!(optimizer, p)
    @test p ≈ [0.8 - 0.1 * (0.5 * 2 + 1.6)]
    @test Tenon.state(optimizer, p).momentum_buffer ≈ [2.6]
    Tenon.add_param_group!(optimizer, [q]; lr=0.3)
    @test [group.lr for group in param_groups(optimizer)] == [0.1, 0.3]
    @test only(param_groups(Adam([q]; betas=(0.5, 0.6)))).beta2 == 0.6

    signs = Optimizer("SignSGD", [q]; lr=0.25) do optimizer
        for group in param_groups(optimizer), parameter in parameters(group)
            parameter .-= group.lr .* sign.(grad(parameter))
        end
    end
    descend!(signs, q)
    @test q == [0.75]
    @test clip_grad_norm!([q], 1)[] == 2
    @test isapprox(grad(q), [1]; atol=1e-6)  # PyTorch divides by the norm plus 1e-6
end

@testset "schedulers" begin
    p = Tensor([1.0]; requires_grad=true)
    for (schedule, rate) in ((o -> StepLR(o, 1; gamma=0.5), 0.5),
                             (o -> LambdaLR(n -> 1 / (n + 3), o), 0.25))
        optimizer = SGD([p]; lr=1)
        scheduler = schedule(optimizer)
        descend!(optimizer, p)
        step!(scheduler)
        @test learning_rate(optimizer) == learning_rate(scheduler) == rate
    end
    boom = Boom()
    @test thrown(() -> LambdaLR(_ -> throw(boom), SGD([p]))) === boom

    stopping = EarlyStopping(; patience=2)
    @test [step!(stopping, metric) for metric in (3, 1, 2, 2)] == [false, false, false, true]
    @test Tenon.best(stopping) == (metric=1, epoch=2)
end

@testset "a scaler skips a step that overflows" begin
    p = tensor([1.0]; requires_grad=true)
    optimizer, scaler = SGD([p]; lr=1), GradScaler(; init_scale=4)
    backward!(scale(scaler, sum(p * Inf)))
    step!(optimizer, scaler)
    update!(scaler)
    @test p == [1] && scale(scaler) == 2
end
