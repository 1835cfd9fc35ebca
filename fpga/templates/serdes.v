module {{ name }}_serdes;
endmodule
