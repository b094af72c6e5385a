# Layers that hold others. They are indexed from 1, but a child's name is PyTorch's, so `model[1]`
# is saved under "0".

layers_in(definitions) = handles(Any[convert(Layer, each) for each in definitions])
named_layers_in(pairs) = StateDict(name => convert(Layer, each) for (name, each) in pairs)

"""
    Sequential(layers...)
    Sequential(; name=layer, ...)

Feeds the outputs of each layer, or plain function, to the next.
"""
function Sequential(@nospecialize(layers...); named...)
    isempty(named) && return make(tn_nn_sequential, layers_in(layers)...)
    isempty(layers) || throw(ArgumentError("name either all of a Sequential's layers or none"))
    return make(tn_nn_sequential_named, named_layers_in(named))
end

"Holds a list of layers, as PyTorch's `ModuleList` does. It cannot be called."
LayerList(layers=()) = make(tn_nn_module_list, layers_in(layers)...)

"Holds layers by name, as PyTorch's `ModuleDict` does. It cannot be called."
LayerDict(pairs::Pair...; named...) = make(tn_nn_module_dict, named_layers_in((pairs..., named...)))

"Holds a list of parameters."
ParameterList(tensors=(); requires_grad::Bool=true) =
    make(tn_nn_parameter_list, tensors_in(tensors)..., requires_grad)

"Holds parameters by name."
ParameterDict(pairs::Pair...; requires_grad::Bool=true) =
    make(tn_nn_parameter_dict, StateDict(pairs), requires_grad)

holds_parameters(layer::Layer) = type_name(layer) == "ParameterList"
issequential(layer::Layer) = type_name(layer) == "Sequential"

Base.length(layer::Layer) = holds_parameters(layer) ?
    length(named_parameters(layer; remove_duplicate=false)) : call(tn_module_child_count, layer)
Base.firstindex(::Layer) = 1
Base.lastindex(layer::Layer) = length(layer)
Base.iterate(layer::Layer, i=1) = i > length(layer) ? nothing : (layer[i], i + 1)
Base.keys(layer::Layer) =
    [text_of(tn_module_child_name_at, layer, i - 1) for i in 1:call(tn_module_child_count, layer)]

place_in(layer::Layer, i, last=length(layer)) =
    1 <= i <= last ? i - 1 : throw(BoundsError(layer, i))

function Base.getindex(layer::Layer, i::Integer)
    place = place_in(layer, i)
    holds_parameters(layer) && return layer[string(place)]
    return maybe(call(tn_module_child_at, layer, place))
end

function Base.getindex(layer::Layer, range::AbstractVector{<:Integer})
    parts = [layer[i] for i in range]
    holds_parameters(layer) && return parts
    return issequential(layer) ? Sequential(parts...) : LayerList(parts)
end

function Base.setindex!(layer::Layer, value, i::Integer)
    place = place_in(layer, i)
    return setindex!(layer, value, holds_parameters(layer) ? string(place) : keys(layer)[i])
end

function Base.push!(layer::Layer, value)
    if holds_parameters(layer)
        call(tn_nn_parameter_list_append, layer, value, true)
    else
        append = issequential(layer) ? tn_nn_sequential_append : tn_nn_module_list_append
        call(append, layer, convert(Layer, value))
    end
    return layer
end

function Base.insert!(layer::Layer, i::Integer, value)
    insert = issequential(layer) ? tn_nn_sequential_insert : tn_nn_module_list_insert
    call(insert, layer, place_in(layer, i, length(layer) + 1), convert(Layer, value))
    return layer
end

function Base.popat!(layer::Layer, i::Integer)
    pop = issequential(layer) ? tn_nn_sequential_pop : tn_nn_module_list_pop
    return maybe(call(pop, layer, place_in(layer, i)))
end

Base.pop!(layer::Layer) = popat!(layer, length(layer))
