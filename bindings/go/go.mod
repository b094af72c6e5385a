module tenon.local/tenon.git/bindings/go

go 1.26
