module github.com/refract-mc/refract

go 1.26
