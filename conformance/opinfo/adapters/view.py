REASONS = {"as_strided": "some samples read storage outside their input, which no case describes"}
