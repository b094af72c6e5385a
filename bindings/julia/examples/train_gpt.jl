# Trains a small GPT to continue a text, byte by byte. Its checkpoints are those of the C example,
# so either can resume the other's run.

using Printf
using Tenon

include("gpt.jl")

const USAGE = """
    usage: train_gpt.jl --text FILE [OPTION...]

    Trains a small GPT on the first nine tenths of a file, then prints a sample of its writing and
    its loss on the rest.

      --text FILE        any file of up to 1 GiB, read as bytes
      --steps N          how many steps to train for (1000)
      --sample N         how many bytes to generate (400)
      --device NAME      one that `tenon info` lists (auto)
      --seed N           of the weights, the batches and the sample (0)
      --checkpoint FILE  where to save the run
      --resume           go on from that file
    """

const LENGTH = 128           # tokens that the model sees at once
const BATCH = 16
const EPOCH = 1000BATCH      # windows that are drawn at a time
const SHORTEST_TEXT = 10LENGTH + 1
const LONGEST_TEXT = 2^30

Base.@kwdef mutable struct Settings
    text::String = ""
    steps::Int = 1000
    sample::Int = 400
    device::String = "auto"
    seed::Int = 0
    checkpoint::String = ""
    resume::Bool = false
end

refuse(problem) = throw(ArgumentError(problem))

function parse_settings(words)
    settings, words = Settings(), copy(words)
    while !isempty(words)
        flag = popfirst!(words)
        name = Symbol(chopprefix(flag, "--"))
        startswith(flag, "--") && hasfield(Settings, name) || refuse("there is no option $flag")
        type = fieldtype(Settings, name)
        type === Bool || !isempty(words) || refuse("$flag needs a value")
        value = type === Bool ? true : popfirst!(words)
        if type === Int
            value = something(tryparse(Int, value), -1)
            value >= 0 || refuse("$flag needs a whole number that is not negative")
        end
        setproperty!(settings, name, value)
    end
    isempty(settings.text) && refuse("--text FILE is required")
    if isempty(settings.checkpoint)
        settings.resume && refuse("--resume needs --checkpoint FILE")
    elseif isdir(settings.checkpoint) || !iswritable(dirname(abspath(settings.checkpoint)))
        refuse("--checkpoint: cannot write $(settings.checkpoint)")  # now, and not after training
    end
    return settings
end

"A file's tokens, and the byte that each stands for."
function read_text(path)
    filesize(path) > LONGEST_TEXT && refuse("$path is over the limit of 1 GiB")
    bytes = read(path)
    length(bytes) >= SHORTEST_TEXT ||
        refuse("$path is too short: it has $(length(bytes)) bytes, not $SHORTEST_TEXT")
    alphabet = sort!(unique(bytes))
    return Tensor([Int16(searchsortedfirst(alphabet, byte)) for byte in bytes]), alphabet
end

"Windows of LENGTH tokens and the one after, that start `stride` apart. They are a view."
windows_of(tokens, stride) = Dataset(unfold(tokens, LENGTH + 1, stride; dims=1))

"How badly the model predicts each token of some windows from those before it."
function loss_on(model, windows)
    tokens = Int64.(windows)
    return @views cross_entropy(model(tokens[1:end-1, :]), vec(tokens[2:end, :]))
end

function fit!(model, loader, settings)
    optimizer = AdamW(model)
    scheduler = LambdaLR(Returns(1), optimizer)
    scaler = GradScaler(; enabled=false)
    run = (; model, optimizer, scheduler, scaler, loader, generator=default_generator())
    curve = Float64[]  # each step's rate, loss and validation loss
    if settings.resume
        append!(curve, Array(restore!((; run..., curve=nothing), settings.checkpoint).curve))
        println(stderr, "Resuming after step ", length(curve) ÷ 3)
    end

    batches = Iterators.flatten(Iterators.repeated(loader))
    for (step, (windows,)) in zip(length(curve)÷3+1:settings.steps, batches)
        rate = learning_rate(optimizer)
        loss = scope() do
            zero_grad!(optimizer)
            batch_loss = loss_on(model, windows)
            backward!(scale(scaler, batch_loss))
            step!(optimizer, scaler)
            item(batch_loss)
        end
        update!(scaler)
        step!(scheduler)
        push!(curve, rate, loss, NaN)
        if step % 50 == 0 || step == settings.steps
            println(stderr, "step $step/$(settings.steps)  loss ", decimals(loss))
        end
    end
    isempty(settings.checkpoint) ||
        save(settings.checkpoint, (; run..., curve=reshape(curve, 3, :)); format=:tenon)
end

function evaluate(model, loader)
    total = count = 0.0
    for (windows,) in loader
        total += size(windows, 2) * Float64(scope(() -> item(loss_on(model, windows))))
        count += size(windows, 2)
    end
    return total / count
end

"The tokens that the model writes after a prompt."
function continuation(model, prompt, count)
    tokens = Int64.(prompt)
    for _ in 1:count
        tokens = scope() do
            logits = model(reshape(tokens[end-LENGTH+1:end], :, 1))[:, end]
            likeliest = topk(logits, length(logits))
            [tokens; likeliest.indices[multinomial(softmax(likeliest.values), 1)]]
        end
    end
    return Array(tokens)[LENGTH+1:end]
end

function printable(bytes)
    harmless(byte) = iscntrl(Char(byte)) && byte < 0x80 && byte ∉ b"\n\t" ? UInt8('?') : byte
    return String([harmless(byte) for byte in bytes if byte != UInt8('\r')])
end

decimals(x) = @sprintf("%.4f", x)

function train_gpt(settings)
    default_device!(settings.device)
    manual_seed!(settings.seed)
    tokens, alphabet = read_text(settings.text)
    println(stderr, "Training on $(length(tokens)) bytes ($(length(alphabet)) distinct), ",
            "on $(device(tokens))")

    split = length(tokens) * 9 ÷ 10
    training, held_out = windows_of(view(tokens, 1:split), 1), @view tokens[split+1:end]
    sampler = RandomSampler(length(training); replacement=true, num_samples=EPOCH)
    model = GPT(; vocab=length(alphabet), length=LENGTH)
    loader = DataLoader(training; sampler, batch_size=BATCH)
    validation = DataLoader(windows_of(held_out, LENGTH); batch_size=BATCH)
    fit!(model, loader, settings)

    eval!(model)
    no_grad() do
        println(printable(alphabet[continuation(model, held_out[1:LENGTH], settings.sample)]))
        println("\nval_loss ", decimals(evaluate(model, validation)))
    end
end

function main(arguments)
    "--help" in arguments && (print(USAGE); return 0)
    try
        train_gpt(parse_settings(arguments))
        return 0
    catch problem
        problem isa Union{ArgumentError,SystemError,TenonError} || rethrow()
        message = problem isa ArgumentError ? problem.msg : sprint(showerror, problem)
        println(stderr, "train_gpt: ", message)
        return 1
    end
end

exit(main(ARGS))
