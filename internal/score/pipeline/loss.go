package pipeline

import "github.com/skelwatch/skelwatch/model"

// newestError is the default score's part of a span of rows, from an engine with model.NewestOnly: the log
// of the last row's error. That is the prediction from furthest back, which tells anomalies best.
func newestError(results *model.Results, window int) float32 {
	errors, predicted := results.Errors(window)
	if len(predicted) > 0 {
		errors = predicted
	}
	return log(finite(errors[len(errors)-1]) + 1e-9)
}

// loss is the paper's loss of a window (equation 14): the mean of its two terms, or the one that it has.
func loss(reconstruction, prediction []float32) float32 {
	if len(reconstruction) == 0 || len(prediction) == 0 {
		return finite(mean(reconstruction) + mean(prediction))
	}
	return finite((mean(reconstruction) + mean(prediction)) / 2)
}

// finite bounds an error, which joints far outside the image can overflow.
func finite(value float32) float32 {
	const most = 1e12
	if value < most {
		return value
	}
	return most
}

func mean(values []float32) (sum float32) {
	for _, value := range values {
		sum += value
	}
	return sum / float32(max(len(values), 1))
}

// stepError is the engine's step error, for a prediction that was made before its row was known.
func stepError(row, predicted []float32) float32 {
	var sum, present float32
	for i, value := range row {
		if value != 0 {
			sum += (predicted[i] - value) * (predicted[i] - value)
			present++
		}
	}
	return sum / max(present, 1)
}
