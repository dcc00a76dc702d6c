package refract_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/refract-mc/refract"
)

func Example() {
	ctx := context.Background()
	model, err := refract.ReadModel("examples/die.pm")
	if err != nil {
		log.Fatal(err)
	}
	properties, err := refract.ReadProperties("examples/die.pm.props")
	if err != nil {
		log.Fatal(err)
	}
	checker, err := model.Build(ctx, refract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer checker.Close()

	fmt.Println(checker.Size().States, "states")
	for _, property := range properties {
		result, err := checker.Check(ctx, property)
		if err != nil {
			log.Fatal(err)
		}
		switch value := result.Value.(type) {
		case refract.Bool:
			fmt.Printf("%s: %v\n", property.Name(), value)
		case refract.Interval:
			fmt.Printf("%s: from %.4f to %.4f\n", property.Name(), value.Low, value.High)
		}
	}
	// Output:
	// 13 states
	// six: from 0.1667 to 0.1667
	// ends: true
	// tosses: from 3.6667 to 3.6667
}

// A model's constants are fixed when it is built. Those of a property may differ from check to check.
func ExampleProperty_With() {
	ctx := context.Background()
	model, err := refract.ParseModel("link.pm", `
		dtmc
		const double loss;
		module link
		  sent : bool;
		  [] !sent -> loss : true + 1-loss : (sent'=true);
		  [] sent  -> true;
		endmodule`)
	if err != nil {
		log.Fatal(err)
	}
	inTime, err := refract.ParseProperty("const int tries; P=? [ F<=tries sent ]")
	if err != nil {
		log.Fatal(err)
	}
	checker, err := model.Build(ctx, refract.Options{Constants: refract.Constants{"loss": 0.1}, Exact: true})
	if err != nil {
		log.Fatal(err)
	}
	defer checker.Close()

	for tries := 1; tries <= 3; tries++ {
		result, err := checker.Check(ctx, inTime.With(refract.Constants{"tries": tries}))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Value.(refract.Fraction))
	}
	// Output:
	// 9/10
	// 99/100
	// 999/1000
}

func ExampleDiagnostic() {
	model, err := refract.ParseModel("counter.pm", `dtmc
module counter
  count : [0..3];
  [] cuont<3 -> (count'=count+1);
endmodule`)
	if err != nil {
		log.Fatal(err)
	}
	_, err = model.Build(context.Background(), refract.Options{})
	if d, ok := errors.AsType[*refract.Diagnostic](err); ok {
		fmt.Printf("%s, line %d, columns %d to %d\n", d.File, d.Start.Line, d.Start.Column, d.End.Column-1)
	}
	// Output:
	// counter.pm, line 4, columns 6 to 10
}
