# Datasets, samplers and loaders. Examples lie along the last dimension, and are batched along it.

get_example(cx::CContext, ::Ptr{tn_dataset}, index::Int64, user::CUser) =
    answer_handle(() -> tree(rooted(user)(index + 1)), cx)

transform(cx::CContext, ::Ptr{tn_dataset}, value::CHandle, user::CUser) =
    answer_handle(() -> tree(rooted(user)(borrow(value))), cx)

"""
    Dataset(tensors...)
    Dataset(examples::AbstractVector)
    Dataset(get, length)

Slices of tensors along their last dimension; the items of a vector; or `get(1)`, `get(2)`...
An example is a tensor, an array, a number, a string, or tuples and named tuples of those.

A dataset has `length`, indexing (by a vector, for a subset), `map` and `vcat`, all of them lazy.
"""
Dataset(first::Tensor, rest::Tensor...) =
    make(tn_dataset_from_tensors, tensors_in((first, rest...))...)
Dataset(get, length::Integer) =
    make(tn_dataset_new, length, @callback(get_example, CHandle), held(get)...)
Dataset(examples::AbstractVector) = Dataset(i -> examples[begin + i - 1], length(examples))

Base.length(dataset::Dataset) = call(tn_dataset_size, dataset)
Base.firstindex(::Dataset) = 1
Base.lastindex(dataset::Dataset) = length(dataset)
Base.iterate(dataset::Dataset, i=1) = i > length(dataset) ? nothing : (dataset[i], i + 1)
Base.show(io::IO, dataset::Dataset) = print(io, "Dataset of ", length(dataset), " examples")

function offsets_in(dataset::Dataset, indices)
    checkindex(Bool, 1:length(dataset), indices) || throw(BoundsError(dataset, indices))
    return (ismask(indices) ? findall(indices) : indices) .- 1
end

Base.getindex(dataset::Dataset, i::Integer) =
    maybe(call(tn_dataset_get, dataset, offsets_in(dataset, i)))
Base.getindex(dataset::Dataset, indices::AbstractVector{<:Integer}) =
    make(tn_dataset_subset, dataset, counted(Vector{Int64}(offsets_in(dataset, indices)))...)
Base.vcat(first::Dataset, rest::Dataset...) = make(tn_dataset_concat, handles((first, rest...))...)
Base.map(f, dataset::Dataset) =
    make(tn_dataset_map, dataset, @callback(transform, CHandle), held(f)...)

"Subsets that share no example, of these lengths or with these fractions of the whole."
function random_split(dataset::Dataset, parts; generator=nothing)
    return all(part -> part isa Integer, parts) ?
           make(tn_random_split, dataset, integers(parts)..., generator) :
           make(tn_random_split_fractions, dataset, reals(parts)..., generator)
end

"The batch that a loader makes of these examples, unless it is given its own `collate`."
default_collate(examples) = make(tn_default_collate, list(Any[tree(each) for each in examples]))

sampled_offsets(indices::Union{Tensor,AbstractVector{<:Integer}}) =
    offsets_of(indices isa Tensor ? indices : Tensor(Vector{Int}(indices); device="cpu"))
sampled_offsets(batches) = list(Any[sampled_offsets(batch) for batch in batches])

draw(cx::CContext, ::Ptr{tn_sampler}, epoch::Int64, user::CUser) =
    answer_handle(() -> sampled_offsets(rooted(user)(epoch + 1)), cx)

"""
    Sampler(f)

A sampler of your own. `f(epoch)` gives that epoch's indices, or a list with those of each batch.
"""
Sampler(f) = make(tn_sampler_new, @callback(draw, CHandle), held(f)...)

"`1:length`, in order."
SequentialSampler(length::Integer) = make(tn_sampler_sequential, length)

"`num_samples` random indices in `1:length`, by default `length` of them."
RandomSampler(length::Integer; replacement::Bool=false, num_samples=nothing) =
    make(tn_sampler_random, length, replacement, optional_integer(num_samples))

"Indices into `weights`, each drawn in proportion to its weight."
WeightedSampler(weights, num_samples::Integer; replacement::Bool=true) =
    make(tn_sampler_weighted, operand(weights), num_samples, replacement)

"What a sampler gives for an epoch."
function indices(sampler::Sampler, epoch::Integer=1)
    drawn = own(call(tn_sampler_indices, sampler, offset_of(epoch)))
    return drawn isa Tensor ? from_one(drawn) : map(from_one, drawn)
end

# A worker must not be in Julia while Julia exits.
const LOADERS = WeakRef[]
const LOADERS_LOCK = ReentrantLock()

function close_loaders()
    for loader in @lock LOADERS_LOCK [each.value for each in LOADERS]
        loader isa DataLoader && address(loader) != C_NULL && close(loader)
    end
end

"""
    DataLoader(dataset; batch_size=1, shuffle=false, sampler, collate, generator, num_workers=0,
               drop_last=false, pin_memory=false, prefetch_factor=2, timeout=0)

Batches of a dataset. Each `for` loop over it is an epoch, and its [`state_dict`](@ref) resumes in
the middle of one. `close` stops its workers.

Workers are threads of the library's, so they run a dataset's Julia code in parallel even with one
Julia thread. Random numbers that are drawn there from Tenon do not depend on their number.
"""
function DataLoader(dataset::Dataset; sampler=nothing, collate=nothing, generator=nothing,
                    options...)
    loader = make(tn_loader_new, dataset, sampler, generator, filled(tn_loader_options, options))
    isnothing(collate) ||
        call(tn_loader_set_collate, loader, @callback(transform, CHandle), held(collate)...)
    @lock LOADERS_LOCK push!(filter!(each -> !isnothing(each.value), LOADERS), WeakRef(loader))
    return loader
end

function run_job(job::Ptr{Cvoid})
    unsafe_pointer_to_objref(job)[]()
    return Cint(0)
end

# A worker that sleeps or prints needs Julia's event loop, which the first thread runs. That thread
# must not wait for it in C, and so lends the call to one of libuv's.
function wait_for_workers(f, loader)
    Threads.threadid() == 1 || return call(f, loader)
    cx, result = context(), Ref{Any}()
    address(loader) == C_NULL && throw_released(loader)
    job = Ref{Any}(() -> result[] = f(cx, loader))
    runner = @cfunction(run_job, Cint, (Ptr{Cvoid},))
    GC.@preserve job Base.disable_sigint() do
        @threadcall(runner, Cint, (Ptr{Cvoid},), pointer_from_objref(job))
    end
    check(cx)
    return result[]
end

"The next batch or, at the end of an epoch, `nothing`, after which the next epoch starts."
next_batch!(loader::DataLoader) = maybe(wait_for_workers(tn_loader_next, loader))

function Base.iterate(loader::DataLoader, started=false)
    started || call(tn_loader_begin, loader)
    batch = next_batch!(loader)
    return isnothing(batch) ? nothing : (batch, true)
end

# A resumed epoch is shorter than `length`, so `collect` must not rely on it.
Base.IteratorSize(::Type{DataLoader}) = Base.SizeUnknown()
Base.length(loader::DataLoader) = call(tn_loader_size, loader)
Base.position(loader::DataLoader) = call(tn_loader_position, loader)
Base.close(loader::DataLoader) = wait_for_workers(tn_loader_close, loader)

"The number of the loader's current epoch, from 1."
epoch(loader::DataLoader) = call(tn_loader_epoch, loader) + 1

"Goes to the start of an epoch."
epoch!(loader::DataLoader, epoch::Integer) =
    (call(tn_loader_set_epoch, loader, offset_of(epoch)); loader)
