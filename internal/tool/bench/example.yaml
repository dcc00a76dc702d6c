# A suite for `refract bench`. Save it as suite.yaml and run
#   refract bench suite.yaml --html report.html
version: 1
repetitions: 5
timeout: 30s
baseline: default

configurations:
  - name: default
  - name: sparse
    switches: -sparse
  - name: hybrid
    switches: -hybrid
  # Any other program can stand in the same table:
  # - name: prism
  #   command: prism {model} -pf {property} -const {constants}
  # - name: storm
  #   command: storm --prism {model} --prismcompat --prop {property} --constants {constants}

# Without pairs, each configuration is compared with the baseline.
pairs:
  - {old: default, new: sparse}
  - {old: sparse, new: hybrid}

# A case gives its model as a file (model: walk.prism) or, as here, as text.
cases:
  - name: walk-20
    constants: N=20
    property: P=? [ F x=N ]
    expected: 0.25
    source: &walk |
      dtmc
      const int N;
      module walk
        x : [0..N] init floor(N/4);
        y : [0..N];
        [] x>0 & x<N -> 0.25 : (x'=x-1) + 0.25 : (x'=x+1)
                      + 0.25 : (y'=max(y-1,0)) + 0.25 : (y'=min(y+1,N));
        [] x=0 | x=N -> true;
      endmodule
      rewards true : 1; endrewards
  - name: walk-60-steps
    constants: N=60
    property: R=? [ F x=0 | x=N ]
    expected: 1350
    source: *walk
  - name: queues-80
    constants: N=80
    property: P=? [ F<=100 b=N ]
    source: |
      ctmc
      const int N;
      module queues
        a : [0..N];
        b : [0..N];
        [] a<N -> 3 : (a'=a+1);
        [] a>0 & b<N -> 4 : (a'=a-1) & (b'=b+1);
        [] b>0 -> 2.5 : (b'=b-1);
      endmodule
