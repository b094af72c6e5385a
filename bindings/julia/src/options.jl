"An options struct, with whatever its pointers point to."
struct Options
    fields::Any
    owners::Vector{Any}
end

Base.unsafe_convert(::Type{Ptr{T}}, options::Options) where {T} =
    Ptr{T}(pointer_from_objref(options.fields))

"The options struct `T`, with the library's defaults and then these keywords."
filled(T::DataType, keywords) = fill_options(T, keywords)

Base.@nospecializeinfer function fill_options(T::DataType, keywords)
    @nospecialize
    options = Options(T(), [])
    initialise = OPTIONS[T][1]
    initialise(options, sizeof(T))
    for name in keys(keywords)
        set_option!(options, name, keywords[name])
    end
    return options
end

function set_option!(options::Options, name::Symbol, @nospecialize(value))
    T = typeof(options.fields)
    if name === :betas && hasfield(T, :beta1)
        first, second = value
        set_option!(options, :beta1, first)
        return set_option!(options, :beta2, second)
    elseif name === :padding && value isa Symbol && hasfield(T, :padding_rule)
        return set_option!(options, :padding_rule, value)
    end
    table = OPTIONS[T]  # the initialiser, and then each option's name and converter
    names = table[2:2:end]
    place = findfirst(==(name), names)
    isnothing(place) &&
        throw(ArgumentError("there is no option `$name`; the options are $(join(names, ", "))"))
    converter = table[2place + 1]
    value = converter isa Symbol ? constant(converter, value) : converter(value)
    if value isa Tuple && hasfield(T, Symbol(name, :_count))
        value, count = value
        count < 0 && return  # `nothing` leaves a list at its default
        setfield!(options.fields, Symbol(name, :_count), count)
    end
    field = fieldtype(T, name)
    owner = Base.cconvert(field, value)
    push!(options.owners, owner)
    setfield!(options.fields, name, Base.unsafe_convert(field, owner))
    return
end
